"""The trusted part of the checker: a verdict is certified only if this package replays its proof.

The logic is classical. A term may have no value, and a comparison is true just if both of its
sides have values that compare so. Every variable is a real number, and every function symbol is a
partial function. docs/kernel.md lists the primitive steps.

    terms, functions    what terms and formulas mean
    theorems            theorems, and the register of the steps that alone make them
    logic               assumptions, quantifiers, substitution and induction
    ring, solver        identities of rational functions; arithmetic by an SMT solver
    axioms              textbook theorems, as data
    intervals, numerics enclosures, in interval and ball arithmetic
    taylor              the sign of a function on an interval, and near a zero
    growth              the sign of a function for all large arguments
    verdicts, replay    which theorems a verdict needs; reading and replaying a certificate
"""
