"""Floats find a point, it is rounded to small rationals, and the kernel confirms it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.kernel.verdicts import Meaning
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.solver.session import OutOfTime
from lzproofs.verify.refuters.found import Found
from lzproofs.verify.refuters.structured.confirming import Confirmation
from lzproofs.verify.refuters.structured.describing import described
from lzproofs.verify.refuters.structured.rounding import exactly, simplified
from lzproofs.verify.refuters.structured.solutions import variants
from lzproofs.verify.refuters.structured.surveying import Hit, Survey
from lzproofs.verify.refuters.structured.witnesses import mapped, witness
from lzproofs.verify.result import Evidence

SHRINKING_SECONDS, ROUNDING_SECONDS, CONFIRMING_SECONDS = 0.12, 0.15, 2.0
WANTED = {"fails": ("undefined", "fails"), "inhabited": ("inhabited",)}

_latest: dict[str, tuple[Meaning, Survey]] = {}  # The stages of one decision share a survey.
recalled = described


def find(statement: Statement, meant: Meaning, obligation: str, deadline: float) -> Found | None:
    if obligation not in _latest or _latest[obligation][0] is not meant:
        sought = meant if obligation == "fails" else replace(meant, claim=t.TRUE)
        _latest[obligation] = meant, Survey(statement, sought)
    survey = _latest[obligation][1]
    with np.errstate(all="ignore"):
        for hit in survey.hits(WANTED[obligation], deadline):
            if found := _confirmed(statement, meant, hit, deadline):
                survey.confirmed = hit
                if obligation == "inhabited":
                    return found
                small = survey.smaller(hit, cpu_time() + SHRINKING_SECONDS)
                return (small is not hit and _confirmed(statement, meant, small, deadline)) or found
            survey.reject(hit)
    return None


def _confirmed(statement: Statement, meant: Meaning, hit: Hit, deadline: float) -> Found | None:
    landscape, shown = hit.climber.landscape, hit.obligation != "inhabited"
    rounding = cpu_time() + ROUNDING_SECONDS * shown / (5 if hit.obligation == "undefined" else 1)
    for numbers in map(exactly, simplified(landscape, hit.obligation, hit.points, rounding)):
        point: dict[str, dict] = {name: {(): size} for name, size in landscape.sizes.items()}
        for name, terms in landscape.tracer.rows.items():
            point[name] = {i: mapped(numbers.__getitem__, x.tolist()) for i, x in terms.items()}
        for chosen in variants(meant, dict(statement.sorts), witness(meant, point)):
            end = min(cpu_time(), deadline) + CONFIRMING_SECONDS
            with suppress(Refused, OutOfTime):
                theorem = Confirmation(meant, chosen, landscape.reach, end).theorem(hit.obligation)
                found = Found(hit.obligation, theorem, chosen.definitions)
                return described(statement, found, chosen.values) if shown else found
    return None


def _survey(statement: Statement) -> Survey | None:
    survey = _latest["fails"][1] if "fails" in _latest else None
    return survey if survey and survey.statement == statement else None


def last_failure(statement: Statement) -> Hit | None:
    """Where, in floats, this statement has just been refuted."""
    return survey.confirmed if (survey := _survey(statement)) else None


def tested(statement: Statement) -> Evidence | None:
    if not (survey := _survey(statement)):
        return None
    if not (reached := [each.landscape.sizes for each in survey.climbers if each.tested]):
        return None
    ranges = {name: [each[name] for each in reached] for name in reached[0]}
    extent = [f"{name} from {min(values)} to {max(values)}" for name, values in ranges.items()]
    count = sum(each.tested for each in survey.climbers)
    return Evidence(", ".join(["in floating point", *extent]), count)
