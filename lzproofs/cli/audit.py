"""`lzproofs audit`: the slack of each inequality of the thesis's proof along a run."""

from textwrap import fill
from typing import TYPE_CHECKING, Any

from lzproofs.cli.display import JsonFlag, print_json, print_table
from lzproofs.cli.run import OtherSettings, with_others

if TYPE_CHECKING:
    from lzproofs.studies.audit import Audit

REFUTED, UNKNOWN = 1, 3


def audit(
    env: str,
    /,
    *,
    steps: str,
    agent: str = "lz-q",
    seed: str = "0",
    horizon: str | None = None,
    bonus: str | None = None,
    delta: str | None = None,
    span: str | None = None,
    ties: str | None = None,
    others: OtherSettings = (),
    exact: bool = False,
    fault: str | None = None,
    json: JsonFlag = False,
) -> int:
    """Follow the thesis's proof along a run, with the slack of each inequality.

    Parameters
    ----------
    env
        A file, or a built-in name such as rps, riverswim or random:order=2,seed=7.
    steps
        T, up to 1e7.
    agent
        A Python file with a variant of Algorithm 1. By default Algorithm 1 itself.
    seed
        The run's seed.
    horizon
        H. By default max(2, (ln T)^(1/3)).
    bonus
        C, for the bonus C·sqrt(H/n) in place of the theory's.
    delta
        The confidence level δ. By default 0.05.
    span
        The S of the theory's bonus. By default it is found from the environment.
    ties
        uniform (the default) or first.
    others
        Any other setting of the variant, as NAME=VALUE.
    exact
        Work in fractions, for up to 2,000 steps and 100 states.
    fault
        Plant a fault in the agent: last-reward, own-value, frozen-value, updated-value or
        random-action.
    """
    from lzproofs.studies import audit as auditing

    settings = {"horizon": horizon, "bonus": bonus, "delta": delta, "span": span, "ties": ties}
    options: dict[str, Any] = with_others(settings, others, auditing.audit)
    result = auditing.audit(env, agent, steps=steps, seed=seed, exact=exact, fault=fault, **options)
    if json:
        print_json(result.to_json())
    else:
        _print(result)
    if not result.broken:
        return 0
    return REFUTED if exact else UNKNOWN  # floats refute nothing


def _print(result: "Audit") -> None:
    from lzproofs.studies.audit.results import COLUMNS, figure

    settings = (
        f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in result.settings.items()
    )
    print(result)
    print(*settings, sep=", ")
    print(
        f"optimal gain {result.gain:.10g}, span {result.span:.10g}, "
        f"{result.phrases:,} phrases started, U = {result.U:,.1f}\n"
    )
    print_table(COLUMNS, (each.row() for each in result.findings.values()), numeric=COLUMNS[3:7])
    print("\nA total is shown at the last step; any other line, or a failure, at its tightest.")
    print("'w.h.p.' is with probability 1 − δ, or 1 − 2δ for the regret.")
    if not result.exact:
        print(
            f"Floats may miss by {result.tolerance:.0e} a step. A failure on them refutes nothing."
        )
    if not result.theory_bonus:
        print("This bonus is below the theory's, so the steps that need it are not promised.")

    terms = result.terms
    lines = {name: (terms.spent[name][-1], bound[-1]) for name, bound in terms.bound.items()}
    lines["regret"] = result.regret, result.bound
    headers = ("term", "spent", "bound", "bound/T")
    rows = [
        [name, figure(spent), figure(bound), f"{bound / result.steps:.3f}"]
        for name, (spent, bound) in lines.items()
    ]
    print()
    print_table(headers, rows, numeric=headers[1:])
    print(f"\n{fill(result.conclusion(), 100, break_on_hyphens=False)}")
