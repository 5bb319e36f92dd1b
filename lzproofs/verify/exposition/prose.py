"""An outline as sentences, in text and in LaTeX, and in the statement's own notation."""

from collections.abc import Iterable
from math import inf

from lzproofs.verify.exposition.folding import Folder
from lzproofs.verify.exposition.outline import Phrase, ProofLine, Values
from lzproofs.verify.exposition.tidying import cleared, tidied
from lzproofs.verify.kernel.theorems import extent
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, N, Node
from lzproofs.verify.latex import to_latex
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.solver.session import Session
from lzproofs.verify.result import Step, latex_text

MAX_WIDTH = 160  # characters in a formula that the user did not write
MAX_NODES = 20_000
LONG = "(a long formula)"


class Narrator:
    def __init__(self, statement: Statement) -> None:
        self.fold = Folder(statement)
        own = (statement.claim, *statement.hypotheses, *(x.content for x in statement.hints))
        self.typed = {part for each in own for part in t.walk(self.fold(each))}
        self.width = MAX_WIDTH + len(self.text(self.notation(statement.claim)))

    def text(self, node: Node) -> str:
        return to_text(node)

    def notation(self, node: N) -> N:
        """Tidying may bring out a definition, as when it restores a power."""
        if extent(node)[0] > MAX_NODES:
            return node
        return self.fold(tidied(self.fold(node), self.typed))

    def stated(self, claim: Node, hypotheses: Iterable[Formula], values: Values = ()) -> Node:
        """The claim at the values, without any factors whose signs the hypotheses make plain."""
        shown: Node = claim
        if extent(claim)[0] <= MAX_NODES and self.fold(claim) not in self.typed:
            plain = sorted(filter(_is_elementary, hypotheses), key=to_text)
            facts = Facts.of(Session(inf), plain, ())

            def sign_of(factor: Expr) -> int:
                above, below = (t.compare(factor, relation, 0) for relation in "><")
                return facts.evident(above) - facts.evident(below) if _is_elementary(factor) else 0

            shown = cleared(claim, sign_of)
        for name, value in values:
            extent(shown := t.substitute(shown, {name: value}))
        return self.notation(shown)

    def steps(self, lines: Iterable[ProofLine]) -> tuple[Step, ...]:
        return tuple(map(self._step, lines))

    def _step(self, line: ProofLine) -> Step:
        words, parts = line.reason.words, list[Node](map(self.notation, line.reason.mentions))
        if theorem := line.theorem:
            statement = self.stated(theorem.conclusion, theorem.assumptions, line.values)
            if statement == t.FALSE:
                words = f"the hypotheses contradict one another, {words}"
            elif words == "since {}" and parts == [statement]:
                words = "{}, which is a standard result"
            elif self._fits(statement):
                words, parts = f"{{}}, {words}", [statement, *parts]
            else:
                words = f"what remains holds, {words}"
        elif line.depth and not line.lead.words and words[:1].islower():
            words = f"the claim follows, {words}"
        if line.lead.words:
            words = f"{line.lead.words}: {words}"
            parts = [*(self.stated(each, ()) for each in line.lead.mentions), *parts]
        sentence = Phrase(f"{words[:1].upper()}{words[1:].removesuffix('.')}.", tuple(parts))
        return self._written(sentence, line.depth)

    def _written(self, sentence: Phrase, depth: int) -> Step:
        text, *pieces = sentence.words.split("{}")
        latex = latex_text(text)
        for node, piece in zip(sentence.mentions, pieces, strict=True):
            fits = self._fits(node)
            text += (self.text(node) if fits else LONG) + piece
            latex += (f"${to_latex(node)}$" if fits else LONG) + latex_text(piece)
        return Step(text, latex, depth=depth)

    def _fits(self, node: Node) -> bool:
        return node in self.typed or (
            extent(node)[0] <= MAX_NODES and len(self.text(node)) <= self.width
        )


def _is_elementary(node: Node) -> bool:
    return not any(isinstance(each, t.Call | t.Big | t.ForAll) for each in t.walk(node))
