"""The trusted steps for typed claims. A scalar claim loads none of them.

A real number codes an array, whose entries `Apply("entry", (x, i))` are junk out of range. A form
is a total function, and is junk outside its domain. A binder depends only on the values of its
parts. It has no value with the wrong number of arguments, nor has a `vec`, `max` or `choice` with
a condition. A `mean`, an `integral` and a `diff` ignore theirs.

    ranges, unfolding        finite sums, vectors and maxima; the definitions of forms
    expansion, polynomials   the normal form, by linearity
    calculus                 suprema, limits, derivatives and continuity
    computing, arrays        values at a point, with integrals from `quadrature`
    laws, diagrams           means under a given law
    citing                   the subjects' axioms and lemmas
    orders                   what `<~` means
"""
