"""Tactics for finite distributions: mixtures, tangent lines, and exponential weights."""
