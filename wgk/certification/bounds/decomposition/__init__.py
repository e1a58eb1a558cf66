"""Bounds for large tables, as sums of bounds on subspaces and on parts of the rows."""
