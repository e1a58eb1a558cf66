"""Rigid motion of clusters, and the regions in which each criterion holds."""
