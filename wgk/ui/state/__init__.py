"""Per-visitor state, comprising the scene, its history and the URL parameters."""
