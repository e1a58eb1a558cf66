"""Lessons and the papers' claims: TOML files whose goals the engine evaluates and grades."""
