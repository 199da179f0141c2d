"""Identities sampled from a model learnt on real palms."""
