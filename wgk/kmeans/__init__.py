"""Clustering algorithms: Lloyd's algorithm, initialization, local search, incremental k-means."""
