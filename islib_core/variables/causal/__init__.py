"""Causal discovery: tigramite runs the algorithms, on tests that are answered here."""
