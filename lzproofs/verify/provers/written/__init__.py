"""Proofs that a user writes out, line by line, with lemmas of their own.

    lemma_files   a file of lemmas, and the folder in which their proofs are kept
    theorems      from a claim's written proof to the theorems that its verdict needs

The lines are those of `structured.scripts`. Each is only advice to the search, and is not trusted.
"""
