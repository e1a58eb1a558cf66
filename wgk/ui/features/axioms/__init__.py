"""The Axioms page."""
