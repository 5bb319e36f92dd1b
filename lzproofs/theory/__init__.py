"""The formulas of the thesis and of our own bounds, for floats, fractions or balls."""
