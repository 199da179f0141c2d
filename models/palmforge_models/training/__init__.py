"""Training of generators and recognisers. Everything here needs the `train` extra."""
