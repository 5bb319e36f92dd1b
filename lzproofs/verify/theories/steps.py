"""Importing this module registers every step of this package with the kernel."""
