"""The verdict on a conjecture about runs, with a counterexample that can be replayed."""

import json
import shlex
from dataclasses import replace
from typing import Any

from flint import arb

from lzproofs.studies.run_conjectures.contenders import AGENT, DEFAULT_AGENT, Contender
from lzproofs.studies.run_conjectures.family import ALPHABETS, Family
from lzproofs.studies.run_conjectures.means import ERROR_RATE, Retest
from lzproofs.studies.run_conjectures.measuring import settings_of
from lzproofs.studies.run_conjectures.quantities import NAMES, SETTINGS
from lzproofs.studies.run_conjectures.reading import Conjecture, read
from lzproofs.studies.run_conjectures.search import Search
from lzproofs.studies.run_conjectures.trials import Judge, Trial
from lzproofs.verify import language as t
from lzproofs.verify.evaluation import Undefined, Unsettled
from lzproofs.verify.evaluation.digits import show
from lzproofs.verify.kernel.balls.numbers import rational
from lzproofs.verify.result import Evidence, Result, Verdict

FILE = "counterexample.json"
PROVER_SECONDS = 3
# What is true of every run, for showing that no run meets the hypotheses.
FACTS = """T >= 1; order >= 0; states >= 1; 0 <= ties <= 1;
    order >= 1 implies states >= actions*responses; responses == 1 implies ε == 1; ε >= 0;
    ε*responses <= 1; 0 <= gain <= 1; span >= 0; S >= span; S >= 1/4; H >= 1; bonus >= 0;
    0 < delta < 1; 0 <= phrases <= T; 0 <= pairs <= T; invalid_steps >= 0;
    0 <= U <= T - invalid_steps; 0 <= reward <= T; regret == T*gain - reward"""
USUAL_PARSING = "1 <= phrases <= pairs; pairs <= 2*phrases - 1"


def failure(judge: Judge, found: Trial | Retest) -> Result:
    trial = found.trial if isinstance(found, Retest) else found
    example = _example(judge.conjecture, trial)
    details: dict[str, Any] = {FILE: json.dumps(example["environment"])}
    for each in judge.conjecture.contenders:
        details[_key(each, "replay")] = shlex.join(
            ["lzproofs", "run", FILE, *_options(each, trial)]
        )
    if trial.undefined:
        reason = f"it has no value on this run: {trial.undefined}; narrow the family with --where"
        return Result(Verdict.ILL_POSED, reason, example, details=details)
    sides = _sides(judge, trial)
    if isinstance(found, Trial):
        return Result(Verdict.REFUTED, "it fails on this run", example, sides, details=details)
    details["intervals"] = {
        name: [float(ball.lower()), float(ball.upper())] for name, ball in found.intervals.items()
    }
    reason = f"it fails on {trial.seeds:,} fresh seeds, by more than chance allows"
    evidence = Evidence(count=trial.seeds, error_rate=ERROR_RATE)
    return Result(Verdict.CONTRADICTED, reason, example, sides, evidence, details=details)


def survival(search: Search) -> Result:
    """The result when nothing was found against the claim."""
    conjecture, trials = search.judge.conjecture, search.admitted
    retests = {case: each for case, each in search.retests.items() if each}
    trials = [retests[each.case].trial if each.case in retests else each for each in trials]
    for trial in trials:
        if trial.suspect:
            reason = "it looks false, but too few seeds ran to be sure; allow more time"
            return Result(Verdict.UNKNOWN, reason, details={"suspect": _example(conjecture, trial)})
    if not any(trial.slack.holds for trial in trials):
        if trials:
            return Result(Verdict.UNKNOWN, "on no run was it sure to hold, or sure to fail")
        return Result(Verdict.UNKNOWN, "in the time allowed, no run was found in the family")
    tightest = min(trials, key=lambda trial: (trial.slack.relative, -trial.case.T))
    spans = []
    for knob in ("T", "order", "actions", "responses", "floor"):
        values = [getattr(trial.case, knob) for trial in trials]
        low, high = (f"{int(x):,}" if x == int(x) else str(x) for x in (min(values), max(values)))
        spans.append(f"{knob} = {low}" if low == high else f"{knob} {low} to {high}")
    agents = " and ".join(each.agent.name for each in conjecture.contenders)
    evidence = Evidence(
        f"runs of {agents} with {', '.join(spans)}",
        len(trials),
        max(-1e300, min(tightest.slack.absolute, 1e300)),
        _values(conjecture, tightest),
        ERROR_RATE if conjecture.means else None,
    )
    reason = "no sample contradicts it" if conjecture.means else "no run was found against it"
    details = {"relative_margin": tightest.slack.relative}  # by which the tightest was chosen
    return Result(Verdict.SUPPORTED, reason, evidence=evidence, details=details)


def is_empty(conjecture: Conjecture, family: Family) -> bool:
    """Whether it can be proved that no run with the family's alphabets meets the hypotheses."""
    from lzproofs.verify.provers import prove

    statement = conjecture.statement
    sizes = [f"{knob} >= {family.bounds[knob][0]}" for knob in ALPHABETS]
    parsing = [USUAL_PARSING] * conjecture.contenders[0].parses_as_usual
    facts = read("0 < 1", [FACTS, *parsing, *sizes]).statement.hypotheses
    claims = replace(statement, claim=t.FALSE, hypotheses=(*facts, *statement.hypotheses))
    return bool(prove(claims, seconds=PROVER_SECONDS, effort=0).proof)


def _example(conjecture: Conjecture, trial: Trial) -> dict[str, Any]:
    replay: dict[str, Any] = {"environment": trial.case.specimen.environment.to_json()}
    replay |= {_key(each, "options"): _options(each, trial) for each in conjecture.contenders}
    return _values(conjecture, trial) | replay


def _key(contender: Contender, name: str) -> str:
    return name if contender.role == AGENT else f"{contender.role}_{name}"


def _options(contender: Contender, trial: Trial) -> list[str]:
    """Those with which `lzproofs run` replays one agent's side of a trial."""
    case = trial.case
    options: list[tuple[str, Any]] = [("steps", case.T), ("seed", case.seed)]
    options += [
        (name, value) if name in SETTINGS.values() else ("set", f"{name}={value}")
        for name, value in settings_of(case, contender).items()
    ]
    options += [("seeds", trial.seeds)] * (trial.seeds > 1)
    options += [("agent", contender.name)] * (contender.name != DEFAULT_AGENT)
    return [text for name, value in options for text in (f"--{name}", str(value))]


def _values(conjecture: Conjecture, trial: Trial) -> dict[str, str]:
    names = [name for name in NAMES if name == "T" or name in conjecture.names]
    names += sorted(conjecture.names - NAMES.keys())
    values = {n: trial.point[n] for n in (*names, *conjecture.means) if n in trial.point}
    return {n: show(x if isinstance(x, arb) else rational(x), 10) for n, x in values.items()}


def _sides(judge: Judge, trial: Trial) -> tuple[str, str] | None:
    if not isinstance(claim := judge.conjecture.statement.claim, t.Compare):
        return None
    try:
        left, right = (judge.value(side, trial.point) for side in (claim.left, claim.right))
    except (Undefined, Unsettled):
        return None
    return show(left, 10), show(right, 10)
