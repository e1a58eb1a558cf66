"""Optimality of a clustering: sufficient criteria, lower bounds, and the report that joins them."""
