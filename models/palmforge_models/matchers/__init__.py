"""Classical palm matchers, which need no training."""
