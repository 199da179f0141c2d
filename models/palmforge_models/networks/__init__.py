"""Torch networks. They take and give (n, channels, y, x) floats in [-1, 1]."""
