"""Hands of nobody: `fitting` learns a `model` of a population, `drawing` samples it, `leakage` checks it."""
