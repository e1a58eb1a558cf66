"""The Seeding page."""
