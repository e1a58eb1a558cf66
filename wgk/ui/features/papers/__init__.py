"""The Papers page: each result of the two papers, with an interactive figure."""
