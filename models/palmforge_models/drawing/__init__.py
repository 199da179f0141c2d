"""Procedural palms: creases, skin, and how they look in one session."""
