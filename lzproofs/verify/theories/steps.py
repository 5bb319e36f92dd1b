"""Importing this module registers every step of this package with the kernel."""

from lzproofs.verify.theories import calculus, citing, computing, expansion, laws, quadrature

HOMES = (calculus, citing, computing, expansion, laws, quadrature)
