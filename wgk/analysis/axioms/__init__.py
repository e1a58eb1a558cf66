"""Kleinberg's three axioms, tested on five clustering methods, and his impossibility proof."""
