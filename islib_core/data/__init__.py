"""Tag tables: reading them, judging their health and cleaning them."""
