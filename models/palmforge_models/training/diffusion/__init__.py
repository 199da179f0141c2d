"""Training the flow-matching model whose samples are palms of nobody."""
