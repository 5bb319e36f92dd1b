"""The tactics for integrals, derivatives, suprema, limits and unknown functions.

entry, remainders            how the engine calls them, and they the other provers
goals, proving, comparing    subgoals, logic and cases, and the search for an estimate
values                       closed forms, and whether a binder has a value
limits                       limits and derivatives
suprema, optimisers          bounds on a supremum, and guesses at where it is attained
integrals, antiderivatives   closed forms of integrals
special_integrals            Gaussian, Gamma and Beta integrals
integrability, envelopes     convergence, and bounds on the size of a term
integral_bounds              comparison with other integrands, and with sums
functions                    convexity, monotony and other facts about unknown functions
"""
