"""Drawn creases, painted by a latent-modulated generator."""
