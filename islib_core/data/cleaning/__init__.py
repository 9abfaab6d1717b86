"""Acting on what health checks find, and on what the engineer decides."""
