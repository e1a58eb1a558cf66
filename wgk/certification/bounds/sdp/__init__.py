"""The lower bound from the semidefinite relaxation of k-means (Peng and Wei, 2007)."""
