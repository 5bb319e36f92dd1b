"""Papers in LaTeX: each link of a marked display is a claim. Nothing here is trusted.

`preprocessing` gives the tokens that a paper prints, and `document` finds its displays and proofs.
`fragments`, `chains` and `chain_links` take a display apart, `where_lines` picks each link's
hypotheses, `references` finds what rests on what, and `paper` makes the claims.
"""
