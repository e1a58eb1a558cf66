"""Readers that parse a file format into a grid of cells."""
