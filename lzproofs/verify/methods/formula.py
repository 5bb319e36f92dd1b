"""A formula in the claim language, as a check and as a whole claim."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from lzproofs.errors import InputError, unknown_name
from lzproofs.verify import tex
from lzproofs.verify.claims import Claim, as_tuple
from lzproofs.verify.displaying import displayed
from lzproofs.verify.language import Hint
from lzproofs.verify.methods.base import Budget, Check
from lzproofs.verify.methods.written import WrittenProof
from lzproofs.verify.result import Result, Verdict

FilePath = str | PathLike[str]


@dataclass
class Formula(Check):
    """Prove or refute `text`. `where` holds declarations, hypotheses, definitions and hints.

    Either may be LaTeX, and is then kept in its plain translation.
    """

    text: str
    where: str | Iterable[str] = ()
    _: KW_ONLY
    best: str | None = None  # a variable whose best constant value is wanted instead
    over: str | None = None  # a variable of which that value is wanted as a function
    needed: bool = False  # whether to find out which hypotheses the claim needs
    seconds: float | None = None  # the most of the claim's time that this may take
    label: str = "formula"
    earlier: Mapping[str, "Formula"] = field(default_factory=dict)  # that `use:` may cite, by id
    proof: str = ""  # lines for the search to follow
    lemmas: FilePath | Iterable[FilePath] = ()  # files of lemmas that those lines may use
    example: str | Iterable[str] = ()  # further hypotheses, which single out a point of the domain

    def __post_init__(self) -> None:
        self.where = as_tuple(self.where)
        if not all(isinstance(text, str) for text in (self.text, *self.where)):
            raise InputError("a formula and its where clauses must be text")
        self.text, self.where, statement = tex.read(self.text, self.where)
        self.statement = replace(statement, hints=tuple(map(self._resolved, statement.hints)))
        if self.best is not None or self.over is not None:
            self._check_question()

    def _check_question(self) -> None:
        from lzproofs.verify.exploring.questions import with_named_constant

        if self.best is None or self.needed:
            raise InputError("`over` goes only with `best`, and `needed` with neither")
        names = [variable.name for variable in self.statement.variables]
        if named := with_named_constant(self.statement, self.best):
            declared = [f"{self.best}: real > 0"] * (self.best not in names)
            self.text, self.where = named, (*self.where, *declared)
            self.statement = Formula(self.text, self.where).statement
        elif self.best not in names:
            raise unknown_name("constant (declare it, as in 'C: real')", self.best, names)
        moving = self.statement.limit and self.statement.limit.variable
        others = [each for each in names if each not in (self.best, moving, "ℙ")]
        if self.over is not None and self.over not in others:
            raise unknown_name("parameter", self.over, others)
        for name in {self.best, self.over} & {moving, *dict(self.statement.sorts)} - {None}:
            raise InputError(f"{name} must be a number that stays fixed")

    @property
    def written(self) -> WrittenProof | None:
        if not (self.proof or self.example):
            return None
        files = [self.lemmas] if isinstance(self.lemmas, str | PathLike) else self.lemmas
        paths = tuple(map(Path, files))
        return WrittenProof(self.text, tuple(self.where), self.proof, paths, as_tuple(self.example))

    @property
    def displayed(self) -> dict[str, Any]:
        """The `statement` and `hypotheses` of a claim that shows just this formula."""
        statement, hypotheses = displayed(self.statement)
        return {"statement": statement, "hypotheses": hypotheses}

    def _resolved(self, hint: Hint) -> Hint:
        if hint.kind != "use":
            return hint
        from lzproofs.verify.listing import check_citation

        cited = self.earlier.get(getattr(hint.content, "name", ""))
        hint = replace(hint, source=cited.statement if cited else None)
        check_citation(hint, list(self.earlier))
        return hint

    def outcome(self, budget: Budget) -> Result:
        """Every result carries the claim as it was read, even one that stands after a timeout."""
        from lzproofs.verify.formula.restatement import restated

        reading = restated(self.statement, self.best)

        def report(result: Result) -> None:
            budget.report(replace(result, reading=reading))

        report(Result(Verdict.UNKNOWN, "not finished"))
        result = super().outcome(replace(budget, report=report))
        decided = result.certificate or {"claim": self.text, "where": self.where}
        return replace(result, reading=reading, asked=(decided["claim"], tuple(decided["where"])))

    def _with_text(self, result: Result) -> Result:
        """The certificate of a changed claim already has its own text."""
        text = {"claim": self.text, "where": list(self.where)}
        return replace(result, certificate=result.certificate and text | result.certificate)

    def is_stored(self, budget: Budget) -> bool:
        return any(self._stored(budget))

    def _stored(self, budget: Budget) -> Iterator[dict[str, Any]]:
        from lzproofs.verify.certificates.format import Refused, read

        for path in budget.stored:
            with suppress(Refused):
                found = read(path)
                if (found["claim"], found["where"]) == (self.text, list(self.where)):
                    yield found

    def _explored(self, seconds: float, report: Callable[[Result], None]) -> Result:
        from lzproofs.verify.exploring import best, dependence, necessity
        from lzproofs.verify.exploring.claim_text import ClaimText

        text = ClaimText(self.text, tuple(self.where))
        if self.best is None:
            return necessity.needed_hypotheses(text, seconds, report)
        if self.over is None:
            return best.best_value(text, self.best, seconds, report)
        return dependence.best_function(text, self.best, self.over, seconds, report)

    def run(self, budget: Budget) -> Result:
        from lzproofs.verify.formula import decide

        seconds = min(budget.seconds_left, self.seconds or budget.seconds_left)
        if self.best is not None or self.needed:
            return self._explored(seconds, budget.report)

        def report(interim: Result) -> None:
            budget.report(self._with_text(interim))

        stored = next(self._stored(budget), None)
        options: dict[str, Any] = {"stored": stored, "where": tuple(self.where)}
        options["written"] = self.written
        result = decide(self.statement, seconds, report=report, repair=budget.repair, **options)
        return self._with_text(result)


def formula_claim(
    id: str,
    text: str,
    where: Sequence[str],
    *,
    question: Mapping[str, Any] | None = None,
    false_neighbours: Sequence[str] = (),
    earlier: dict[str, Formula] | None = None,
    written: Mapping[str, Any] | None = None,
    **fields: Any,
) -> Claim:
    """A claim whose one check is a formula. It is parsed now, so bad input is refused early.

    Its hints may cite the `earlier` formulas, to which it is added. `written` has its `proof`,
    `lemmas` and `example`, which its neighbours don't use. `question` has `best` and the like.
    """
    earlier = {} if earlier is None else earlier
    formula = Formula(text, where, earlier=earlier, **question or {})
    statement = formula.statement
    names = (getattr(each.content, "name", "") for each in statement.hints if each.source)
    formula.earlier = cited = {name: earlier[name] for name in names}
    earlier[id] = formula
    for neighbour in false_neighbours:
        Formula(neighbour, where, earlier=cited)
    fields["depends"] = list(dict.fromkeys([*fields.get("depends", ()), *cited]))
    fields.setdefault("title", text)
    unproved = {"proof": ""} if written else {}
    return Claim(
        id,
        partial(Formula, text=text, where=where, earlier=cited, **question or {}, **written or {}),
        **formula.displayed,
        neighbours={neighbour: {"text": neighbour} | unproved for neighbour in false_neighbours},
        warm_up=import_pipeline,
        **fields,
    )


def is_formula_claim(claim: Claim) -> bool:
    """Whether the claim is text alone, and runs no code of the caller's."""
    return claim.warm_up is import_pipeline


def import_pipeline() -> None:
    import_module("lzproofs.verify.formula")
