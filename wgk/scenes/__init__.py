"""Scenes, their serialisation as links and files, and the presets."""
