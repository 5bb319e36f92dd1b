"""The commands and environments that give a paper its structure."""


def spaced(names: str) -> set[str]:
    return set(names.split())


_NUMBERED = spaced("equation align alignat flalign gather multline eqnarray dmath IEEEeqnarray")
DISPLAYS = {"displaymath", *_NUMBERED, *(f"{name}*" for name in _NUMBERED)}
REFERENCES = spaced(r"\ref \eqref \cref \Cref \autoref \Autoref \vref \labelcref \nameref")
SECTIONS = spaced(r"\part \chapter \section \subsection \subsubsection \paragraph")
LISTS = {"enumerate", "itemize", "description"}
# Document classes define these with no \newtheorem that we can see.
RESULTS = spaced("theorem lemma proposition corollary claim fact")
ASIDES = spaced("remark example definition assumption note notation exercise")
