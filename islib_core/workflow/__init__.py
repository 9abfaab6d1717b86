"""The recipe, the steps that follow it, and the projects that keep it."""
