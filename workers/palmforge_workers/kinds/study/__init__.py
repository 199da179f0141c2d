"""The study: whether synthetic data helps on a user's palms, found by running the other kinds in turn."""
