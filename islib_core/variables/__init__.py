"""Input selection: filters, wrappers, embedded and causal methods."""
