"""Inequalities in many parameters that hold with slack, by linear reasoning about sizes.

The size of x is log|x|. It is linear in products and powers, and that of a sum is within a constant
of its largest term's. So whether f <= C*g becomes a question of linear arithmetic, with cases.

network     the linear facts that tie the values and sizes of some terms together
solving     the few of those facts that settle a goal, and the kernel's proof from them
weights     weights whose sums are known
dominance   proofs of f <= C*g, of other comparisons, and of definedness; bounds on sums
"""
