"""Questions about a formula that go beyond true or false. Each answer is a claim that is decided.

questions      the call `asymptotics`, and the constant of a `<~`
claim_text     a claim as its text, which can be changed and read again
best           the best value of a constant, from `extremes` or `bracketing`, and `sharpness`
dependence     that value as a function of a parameter, with `fitting`
asymptotics    the leading terms of an expression
necessity      which hypotheses a claim needs
slices, plots  both sides and the margin, along lines through the domain
"""
