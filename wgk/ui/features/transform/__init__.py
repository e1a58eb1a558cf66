"""The Transform page."""
