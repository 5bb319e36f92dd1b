"""Each part of a report's data: a function of the plan, the store of runs, and a progress bar."""

import math
import tomllib
from collections.abc import Callable, Iterator
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from lzproofs.agents import NAMES, draws, inspection, load_agent
from lzproofs.agents.player import Player, draw_stream
from lzproofs.environments import World
from lzproofs.environments.dynamics import respond
from lzproofs.errors import InputError
from lzproofs.simulation.runs import Progress, run
from lzproofs.simulation.sweep import Cell, run_study
from lzproofs.studies.audit import audit
from lzproofs.studies.growth import compare_growth
from lzproofs.studies.report_data.forecasts import forecast_rows, forecasts
from lzproofs.studies.report_data.plan import Plan, Series
from lzproofs.theory import bounds, learning, uniform_play
from lzproofs.theory.phrases import max_phrases
from lzproofs.theory.tailed_stream import tailed_u
from lzproofs.verify import Findings, Result, Verdict, check
from lzproofs.verify.certificates import folder
from lzproofs.verify.files.python import CATALOGUE

Data = dict[str, Any]

FILES = "files"  # a part's key for texts that go beside the page, by path, and not in its data
CERTIFICATES = "certificates"
COMPARED_WORLDS = 2
MAX_PLANNED_STATES = 300  # above this, agents that plan on a model are left out
TUNED = {"name": "lz-q", "horizon": 4, "bonus": 0}
COMPARED = ("regret", "phrases", "U", "f(1)", "f(2)", "f(4)", "f(16)", "f(256)")
TREE_PHRASES = 16
LAST_POWER = 100  # of ten, in the figure of U beside its bounds
MEASURES = ("seed", "U", "phrases", "regret")


def claims(plan: Plan, store: Path, progress: Progress) -> Data:
    found = findings_data(check(*plan.claims, neighbours=plan.full, progress=progress))
    return found if plan.own_claims else found | outline()


def outline() -> Data:
    """The catalogue's core lemmas and main results."""
    return tomllib.loads(resources.files(CATALOGUE).joinpath("outline.toml").read_text("utf-8"))


def findings_data(findings: Findings) -> Data:
    graph = findings.graph
    entries = findings.to_json()["claims"]
    certificates: dict[str, str] = {}
    for entry in entries:
        result = findings[entry["id"]]
        for bulky in ("steps", "parts"):  # `lzproofs check` gives them whole
            entry.pop(bulky, None)
        entry["neighbours"] = {each["name"]: each["caught"] for each in entry.get("neighbours", ())}
        entry["findings"] = repr(result)
        entry["ranges"] = (
            [] if result.verdict is Verdict.PROVED else [*dict.fromkeys(_ranges(result))]
        )
        entry["proof"] = result.proof_text()
        entry["certificates"] = list(_certificates(entry["id"], result, certificates))
        del entry["seconds"]
    return {
        "claims": entries,
        FILES: certificates,
        "summary": findings.summary(),
        "status": int(findings.status),
        "printed": sorted(graph.printed.edges),
        "repaired": sorted(graph.repaired.edges),
    }


def _certificates(id: str, result: Result, files: dict[str, str]) -> Iterator[Data]:
    """What the page says of each of a claim's certificates. Their text is put in `files`."""
    for number, each in enumerate(folder.formulas(result), start=1):
        if each.certificate:
            file = folder.file_of(Path(CERTIFICATES), id, number).as_posix()
            files[file] = folder.file_text(each.certificate)
            stated = {"formula": each.certificate["claim"], "verdict": each.verdict}
            yield {"file": file, **stated, "axioms": each.axioms}


def _ranges(result: Result) -> Iterator[str]:
    """The cases on which a verdict short of a proof rests."""
    if result.parts:
        for part in result.parts:
            if part.verdict.strength >= result.verdict.strength:
                yield from _ranges(part)
    elif result.evidence and result.verdict.holds:
        yield result.evidence.range


def growth(plan: Plan, store: Path, progress: Progress) -> Data:
    every = [(group, series) for group, members in plan.groups.items() for series in members]
    rows, fits, failures = [], [], []
    for done, (group, series) in enumerate(every):
        names = {"group": group, "series": series.label}
        found, failed = _runs_by_length(plan, series, store)
        rows += [names | row for row in found]
        failures += [f"{series.label}: {cause}" for cause in failed]
        options = " ".join(f"--{name} {value}" for name, value in series.settings)
        options += f"--agent {series.agent}" * (series.agent != "lz-q")
        fits.append(names | {"environment": series.world.name, "options": options} | _fit(found))
        progress(done + 1, len(every))
    first, ran = plan.groups["Environment"][0], plan.scale.lengths
    powers = [power for power in plan.scale.reach.powers if power <= LAST_POWER]
    ahead, refused = forecast_rows(plan, [(first, power, None) for power in powers], progress)
    beyond = [10**power for power in powers if ahead and 10**power > ran[-1]]
    return {
        "rows": rows,
        "fits": fits,
        "forecasts": ahead,
        "failures": failures + refused,
        "alphabets": [len(first.world.actions), len(first.world.responses)],
        "curves": _proved_curves(first.world, (*ran, *beyond)),
    }


def _runs_by_length(plan: Plan, series: Series, store: Path) -> tuple[list[Data], list[str]]:
    """Each seed's last step at each length. A length that cannot be run is named, not fatal."""
    by_seeds: dict[int, list[int]] = {}
    for steps, seeds in plan.seeds_by_length(series).items():
        by_seeds.setdefault(seeds, []).append(steps)
    rows, failures = [], []
    for seeds, lengths in by_seeds.items():
        study = {"environments": [series.world], "agents": [series.agent], "seeds": seeds}
        try:
            sweep = run_study(study | {"steps": lengths, "settings": dict(series.settings)}, store)
        except InputError as error:
            failures.append(str(error))
            continue
        rows += [{"T": row["t"]} | {m: row[m] for m in MEASURES} for row in sweep.rows(last=True)]
        failures += dict.fromkeys(failure.error for failure in sweep.failures)
    return rows, failures


def _fit(rows: list[Data]) -> Data:
    try:
        columns = {name: [row[name] for row in rows] for name in ("T", "seed", "U")}
        return compare_growth(columns).to_json()
    except InputError as error:
        return {"conclusion": str(error), "interval": None, "fits": []}


def _proved_curves(world: World, lengths: tuple[int, ...]) -> list[Data]:
    """The bounds of docs/bounding-u.md, and the stream that attains the larger rate."""
    actions, responses = len(world.actions), len(world.responses)
    if min(actions, responses) < 2:
        return []
    rows = []
    for steps in lengths:
        phrases = max_phrases(steps, actions * responses)
        horizon, delta = learning.default_horizon(steps), learning.DEFAULT_DELTA
        light = bounds.light_count(steps, horizon, world.optimism_span, delta)
        values = {
            "mean": sum(bounds.mean_u_terms(steps, phrases, actions, light).values()),
            "adversary": tailed_u(steps, actions, responses, world.order),
            "always": bounds.u_always(steps, phrases),
        }
        rows += [{"series": name, "T": float(steps), "U": value} for name, value in values.items()]
    return rows


def uniform(plan: Plan, store: Path, progress: Progress) -> Data:
    """Algorithm 1 while every action ties, against the exact recurrence for uniform play."""
    rows, limits = [], {}
    for size in (2, 3):
        label, means = (
            f"{size} × {size}",
            uniform_play.uniform_means(plan.scale.recurrence_phrases, size, size),
        )
        limits[label] = uniform_play.uniform_limit(size, size)
        for phrases in np.unique(np.geomspace(4, len(means.u) - 1, 40).astype(int)).tolist():
            point = {"T": means.steps[phrases], "U per phrase": means.u[phrases] / phrases}
            rows.append({"alphabets": label, "source": "recurrence", "seed": None} | point)
        fair = f"random:order=0,actions={size},responses={size},floor=1/{size}"
        steps = plan.scale.lengths[-3] // 10 if plan.full else plan.scale.agent_steps
        always_ties = math.sqrt(steps)  # every bonus is then at least 1
        for each in run(fair, steps=steps, seeds=plan.scale.agent_seeds, bonus=always_ties):
            rows += [
                {"alphabets": label, "source": "simulation", "seed": each.seed, "T": point.t}
                | {"U per phrase": (point.U or 0) / point.phrases}
                for point in each.checkpoints
                if point.phrases and point.t >= 100
            ]
    return {"rows": rows, "limits": limits}


def audited(plan: Plan, store: Path, progress: Progress) -> Data:
    return audit(plan.worlds[0], steps=plan.scale.audit_steps).to_json()


def agents(plan: Plan, store: Path, progress: Progress) -> Data:
    worlds = [plan.worlds[0], *plan.worlds[1:][-(COMPARED_WORLDS - 1) :]]
    entrants: list[Any] = [*NAMES, TUNED, *plan.agents]
    rows, failures, variants = [], [], []
    for done, (world, entrant) in enumerate((w, e) for w in worlds for e in entrants):
        progress(done, len(worlds) * len(entrants))
        label = "lz-q, H = 4, no bonus" if entrant is TUNED else entrant
        study = {"environments": [world], "agents": [entrant], "seeds": plan.scale.agent_seeds}
        try:
            if entrant in ("ucrl2", "tsde") and world.states > MAX_PLANNED_STATES:
                raise InputError(f"left out above {MAX_PLANNED_STATES} states, for its time")
            sweep = run_study(study | {"steps": plan.scale.agent_steps}, store)
        except InputError as error:
            failures.append(f"{label} in {world.name}: {error}")
            continue
        names = {"environment": world.name, "agent": label}
        names["sees"] = "history" if entrant is TUNED else load_agent(entrant).sees
        rows += [
            names | {key: row[key] for key in ("seed", "t", "regret")}
            for row in sweep.rows()
            if row["t"] >= 100
        ]
        failures += {f"{label} in {world.name}: {each.error}" for each in sweep.failures}
        if plan.agents and entrant in ("lz-q", *plan.agents) and world is worlds[0]:
            variants += [_beside_algorithm_1(plan, cell) for cell in sweep.cells]
    return {"rows": rows, "failures": failures, "variants": variants}


def _beside_algorithm_1(plan: Plan, cell: Cell) -> Data:
    """An agent's mean measures at the last step and, for a variant, what its audit finds."""
    means = {}
    for name in (*COMPARED, *cell[0].last.own):
        values: list[Any] = [each.last.measure(name) for each in cell]
        if None not in values:
            means[name] = float(np.mean(values))
    effect = ""
    if (parts := load_agent(cell.agent).parts) and parts.changed:
        effect = audit(plan.worlds[0], cell.agent, steps=plan.scale.audit_steps).effect()
    return {"agent": cell.agent, "environment": cell.environment, "means": means, "audit": effect}


def tree(plan: Plan, store: Path, progress: Progress) -> Data:
    """The parsing tree after a run's first phrases."""
    world = plan.worlds[0]
    player = Player("lz-q", world, steps=plan.scale.lengths[0], compiled=False)
    chances = draw_stream(draws.keys(0)[1])
    while player.measures()["phrases"] < TREE_PHRASES:
        outcome, response = respond(world.dynamics, player.state, player.act(), next(chances))
        player.learn(response, world.dynamics.rewards[outcome])
    contexts = [
        {
            "context": [[world.actions[a], world.responses[x]] for a, x in context],
            "visits": {world.actions[a]: n for a, n in enumerate(values.visits) if n},
            "valid": len(context) >= world.order,
        }
        for context, values in inspection.contexts(player.memory)
    ]
    return {"environment": world.name, "steps": player.t, "contexts": contexts}


PARTS: dict[str, Callable[[Plan, Path, Progress], Data]] = {
    "claims": claims,
    "growth": growth,
    "forecasts": forecasts,
    "uniform": uniform,
    "audit": audited,
    "agents": agents,
    "tree": tree,
}
