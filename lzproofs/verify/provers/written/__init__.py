"""Proofs that a user writes out, line by line, with lemmas of their own.

    lemma_files     a file of lemmas, and the folder in which their proofs are kept
    claim_scripts   the lines of a claim's own proof
    examples        a point that meets its hypotheses

The lines are those of `structured.scripts`. Each is only advice to the search, and is not trusted.
"""
