"""Certificates as files: their format, where a check keeps them, and `recheck`."""
