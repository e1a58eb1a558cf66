"""The Move page."""
