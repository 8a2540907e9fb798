"""Loading fitted models and asking them for scores."""
