"""Blocks of edge texture from several donors, painted by a generator."""
