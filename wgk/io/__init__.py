"""Reading tables into data sets, and writing results. This package runs no solver.

`readers` turns the bytes of any supported format into a `Grid` of text. `inference` locates the
table in the grid and assigns a role to each column. `dataset` combines the two. Where two
interpretations are plausible and give different data, an `AmbiguityError` lists both.
"""
