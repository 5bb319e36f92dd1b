"""Searching for parameters and functions at which a claim of analysis is false or undefined.

unknowns    the families of functions and sequences
floats      terms with integrals, suprema and limits, at many points at once
cloud       points that seem to meet the hypotheses
search      the worst and simplest of them
confirming  the kernel's theorem about one
reducing    claims that have arrays too
"""
