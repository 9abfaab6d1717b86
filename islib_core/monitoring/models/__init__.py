"""The models. Each is a frozen set of arrays that works on z-scores, and a function to fit it."""
