"""The value of a term at a point: exact where it is rational, and otherwise a rigorous ball."""
