"""Checks of claims against runs: the audit, conjectures, growth rates and the report's data."""
