"""Speed and quality figures, each beside its peer or its goal. Run with `python -m benchmarks`."""
