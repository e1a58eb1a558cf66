"""One package per page, with its view, controls and request handlers."""
