"""The science: identities, conditions, networks, hands, metrics and starter models."""
