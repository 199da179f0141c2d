"""Bare Bézier drawings, the baseline of both papers."""
