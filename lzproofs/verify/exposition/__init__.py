"""Proofs for people: which steps to show, in whose notation, and in what words.

Nothing here is trusted, or bears on a verdict.
"""
