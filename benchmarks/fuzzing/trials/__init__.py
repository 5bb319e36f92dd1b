"""Tries that set the library against the oracle of `fuzzing.typed`. Each yields its faults."""
