"""Classifiers for faults with few examples, and the synthetic rows that balance them."""
