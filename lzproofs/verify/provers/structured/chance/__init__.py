"""The tactics for random variables.

terms         random terms, instances of the library's rows, and what the hypotheses state
ranges        bounds that hold at every outcome
finiteness    that a variable is bounded, and that a mean exists
conditioning  what a conditional law knows, the tower rule, and independence
moments       the facts on means and probabilities that follow from facts at each outcome
comparing     a comparison of means, from one of their integrands
tails         a bound on a probability, by union bounds and Chernoff's method
generating    bounds on moment generating functions
"""
