"""Procedural palms: creases, skin and the differences between two captures of one palm."""
