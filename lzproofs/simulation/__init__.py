"""Simulating agents in environments, and the statistics of the runs."""
