"""The thesis's proof, followed inequality by inequality along a real run of Algorithm 1.

`trajectory` records the agent, `optimum` holds the true values, `quantities` joins the two, and
`inequalities` lists the proof's steps in those terms.
"""

from contextlib import nullcontext
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from lzproofs.agents import Agent, load_agent, lz_q, setup
from lzproofs.agents.files import blaming
from lzproofs.environments import load_environment
from lzproofs.errors import InputError
from lzproofs.files.numbers import whole_number
from lzproofs.machine import free_memory
from lzproofs.studies.audit.faults import FAULTS, planted
from lzproofs.studies.audit.inequalities import INEQUALITIES, Needs
from lzproofs.studies.audit.quantities import Quantities
from lzproofs.studies.audit.results import Audit, Finding, Terms
from lzproofs.studies.audit.trajectory import Trajectory, record

__all__ = [
    "FAULTS",
    "INEQUALITIES",
    "Audit",
    "Finding",
    "Needs",
    "Quantities",
    "Trajectory",
    "audit",
    "follow",
    "planted",
]

MAX_STEPS = 10**7
MAX_EXACT_STEPS = 2000  # the fractions grow longer with every update
MAX_EXACT_STATES = 100  # and V* with every state
BYTES_PER_STEP = 400


def audit(
    environment: Any,
    agent: str | Path | Agent = "lz-q",
    *,
    steps: Any,
    seed: Any = 0,
    exact: bool = False,
    fault: str | None = None,
    **settings: Any,
) -> Audit:
    """Run Algorithm 1 or a variant as `lzproofs.run` would, and test every step of the proof.

    Other keywords are the agent's settings. With `exact`, the agent, Q* and V* are all on
    fractions. `fault` plants one of `FAULTS` in the agent.
    """
    # A variant's parts also run as plain Python here, where they may raise anything.
    with blaming(Path(str(agent))) if str(agent).lower().endswith(".py") else nullcontext():
        how = {"steps": steps, "seed": seed, "exact": exact, "fault": fault}
        return _audit_of(follow(environment, agent, **how, **settings), fault)


def _audit_of(run: Trajectory, fault: str | None) -> Audit:
    x = Quantities(run)
    return Audit(
        agent=run.agent,
        changed=sorted(run.parts.changed),
        environment=run.world.name,
        steps=len(run),
        seed=run.seed,
        exact=run.exact,
        fault=fault,
        settings={
            name: float(value) if isinstance(value, Real) else value
            for name, value in run.settings.items()
        },
        gain=float(x.optimum.gain),
        span=float(x.optimum.span),
        theory_bonus=x.has_theory_bonus,
        tolerance=float(x.optimum.tolerance),
        phrases=int(run.phrases[-1]),
        U=float(run.uncertainty.sum()),
        findings={id: Finding.of(inequality, x) for id, inequality in INEQUALITIES.items()},
        terms=Terms.of(x),
    )


def follow(
    environment: Any,
    agent: str | Path | Agent = "lz-q",
    *,
    steps: Any,
    seed: Any = 0,
    exact: bool = False,
    fault: str | None = None,
    **settings: Any,
) -> Trajectory:
    """The record that `audit` works from, for testing statements of your own."""
    what, most = ("an exact audit's", MAX_EXACT_STEPS) if exact else ("an audit's", MAX_STEPS)
    steps, seed = whole_number(steps, f"{what} steps", 1, most), setup.seed_number(seed)
    if steps > MAX_EXACT_STEPS and steps * BYTES_PER_STEP > free_memory():
        needed = steps * BYTES_PER_STEP / 1e9
        raise InputError(f"an audit of {steps:,} steps needs {needed:.1f} GB, more than is free")
    agent = load_agent(agent)
    if fault is not None:
        if agent is not lz_q.AGENT:
            raise InputError(f"a fault is planted in lz-q, not in {agent.name}")
        agent = replace(planted(fault), name=agent.name)
    world = load_environment(environment)
    if exact and world.states > MAX_EXACT_STATES:
        raise InputError(
            f"an exact audit takes up to {MAX_EXACT_STATES} states, not {world.states:,}"
        )
    world.gain  # noqa: B018 (the proof needs it, so an environment without one is refused now)
    compiled = fault is None or steps > MAX_EXACT_STEPS  # a short run doesn't repay compiling
    return record(world, steps, seed, agent, settings, exact=exact, compiled=compiled)
