"""Export of a view with no server: as one interactive HTML file, or as an image."""
