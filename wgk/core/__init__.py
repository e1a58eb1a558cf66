"""The `Clustering` type and its measurements: validation, limits, closest pairs, embedding."""
