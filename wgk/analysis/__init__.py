"""Analyses of a clustering that take many runs or many evaluations of a criterion."""
