"""Figures of points and clusters, for the canvas."""
