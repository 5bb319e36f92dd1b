"""The commands and environments that give a paper its structure."""

_NUMBERED = ["equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray", "dmath", "IEEEeqnarray"]
DISPLAYS = {"displaymath", *_NUMBERED, *(f"{name}*" for name in _NUMBERED)}
REFERENCES = set([r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref", r"\Autoref", r"\vref", r"\labelcref", r"\nameref"])
SECTIONS = set([r"\part", r"\chapter", r"\section", r"\subsection", r"\subsubsection", r"\paragraph"])
LISTS = {"enumerate", "itemize", "description"}
# Document classes define these with no \newtheorem that we can see.
RESULTS = set(["theorem", "lemma", "proposition", "corollary", "claim", "fact"])
ASIDES = set(["remark", "example", "definition", "assumption", "note", "notation", "exercise"])
