"""Searching for arrays at which a typed claim is false or undefined."""
