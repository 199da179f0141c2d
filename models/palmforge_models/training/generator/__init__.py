"""Training the networks that paint palms."""
