"""Finding what is wrong with each tag. Nothing here changes a value."""
