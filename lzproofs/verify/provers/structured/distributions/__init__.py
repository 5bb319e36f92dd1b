"""The tactics for finite distributions. They read off a goal what no lemma's pattern can.

masses                totals of 1, and the chance of the first outcomes
divergences           mixtures, likelihood ratios and steps of mirror descent
tangents              Jensen's inequality and f-divergences, by a tangent line
exponential_weights   the weights, losses and rate of Hedge and its kin
recursions            that weights which a recursion defines stay positive
"""
