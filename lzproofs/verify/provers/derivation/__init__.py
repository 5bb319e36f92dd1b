"""Untrusted tools that drive the kernel: they turn what a search found into theorems.

A fault here can lose a proof, and cannot forge one.
"""
