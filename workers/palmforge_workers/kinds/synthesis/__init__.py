"""Synthesis, and its previews."""
