"""Constants, witnesses and paths, written up as results."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from lzproofs.verify.formula.reusing import reused as replayed
from lzproofs.verify.kernel.replay import check
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.verdicts import meaning
from lzproofs.verify.language import Statement, to_text
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr
from lzproofs.verify.result import Result, Step, Verdict

BY_SIZES = (
    "In logarithms, products and powers are linear, and a sum is within a constant of its largest "
    "term, so the claim follows by linear arithmetic in cases."
)
BY_WEIGHTS = "Each sum over a range is compared, term by term, with weights whose sum is known."


def proved(
    statement: Statement,
    constants: Mapping[str, Expr],
    terms: Mapping[str, Expr],
    steps: tuple[Step, ...] = (),
) -> Result:
    details = {}
    for heading, letter in (("constant", "C"), ("power_of_logarithms", "k")):
        names = sorted((x for x in constants if x[0] == letter), key=lambda x: int(x[2:]))
        if names:
            details[heading] = ", ".join(to_text(constants[name]) for name in names)
    chosen = [f"the {key.replace('_', ' ')} {value}" for key, value in details.items()]
    if terms:
        details["witness"] = ", ".join(f"{name} = {to_text(term)}" for name, term in terms.items())
        chosen.insert(0, details["witness"])
    if not steps and constants:
        sums = any(isinstance(each, t.Big) for each in t.walk(statement.claim))
        steps = (Step(BY_WEIGHTS),) * sums + (Step(BY_SIZES),)
    first = (Step(f"Take {' and '.join(chosen)}."),) if chosen else ()
    return Result(Verdict.PROVED, steps=(*first, *steps), details=details)


def refuted(path: Mapping[str, Expr], sequences: tuple[Lambda, ...], parameter: t.Var) -> Result:
    shown = {x: str(y.value) if isinstance(y, t.Num) else to_text(y) for x, y in path.items()}
    for each in sequences:
        shown[f"{each.name}({', '.join(each.parameters)})"] = to_text(cast(t.If, each.body).then)
    if not any(map(t.free_variables, path.values())):
        return Result(Verdict.REFUTED, "no positive constant serves at this point", shown)
    reason = "no constant serves along this path: the ratio of the sides grows without bound"
    return Result(
        Verdict.REFUTED,
        reason,
        shown,
        details={"path": f"{parameter.name} -> oo, through the integers"},
    )


def reused(statement: Statement, certificate: dict[str, Any], seconds: float) -> Result:
    """A verdict from a stored certificate. Raises `Refused` unless it still replays."""
    evidence, meant = certificate["evidence"], meaning(statement)
    if certificate["verdict"] == Verdict.ILL_POSED or not hasattr(meant, "constants"):
        return replayed(statement, certificate, seconds).result
    replay = check(statement, certificate["verdict"], evidence, seconds)
    witnesses = replay.read(evidence.get("witnesses", []), tuple[Lambda, ...])
    if certificate["verdict"] == Verdict.PROVED:
        result = proved(
            statement, {x.name: x.body for x in witnesses if x.name in meant.constants}, {}
        )
    else:
        result = Result(Verdict.REFUTED, "no constant serves")
        wanted = t.conjuncts(cast(Any, meant.obligation("fails")).body.conclusion)[-1]
        steps = [each.arguments for each in replay.theorems if each.step == "specialise"]
        paths = [terms for formula, terms in steps if t.Not(formula) == wanted]
        names = {name for terms in paths for each in terms for name in t.free_variables(each)}
        if len(paths) == 1 and len(names) <= 1 and not witnesses:
            path = dict(zip((each.name for each in meant.variables), paths[0], strict=True))
            result = refuted(path, (), t.Var(min(names, default="x")))
    return replace(result, certificate=certificate, axioms=tuple(replay.axioms), reused=True)
