"""Scores for recognisers and reports on datasets. Nothing here needs torch."""
