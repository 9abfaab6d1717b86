"""Array arithmetic that the methods share. Nothing here knows of tags or time."""
