"""Controls, text and components that several features share."""
