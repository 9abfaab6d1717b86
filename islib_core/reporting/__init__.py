"""What leaves an analysis: figures, the report and exported tables."""
