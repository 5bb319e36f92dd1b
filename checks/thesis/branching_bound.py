"""The bound on E f(l) in the branching process, and its repair: Wu (2023), section 3.3.1.

Each check compares a bound with the exact maximum over all play. docs/branching.md has the proofs.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from lzproofs.theory.adversary import Adversary, worst_case
from lzproofs.theory.branching import U_CONSTANT, f_repaired, f_tilde, u_repaired
from lzproofs.theory.tree import Rule
from lzproofs.verify import Check, Exhaustive, Formula, Outcome, at_most, ball, claim, grid

from .._u_bound import FLOORS, NO_FLOOR, mean_u_at_most, obeyed

SOURCE = "Wu (2023), section 3.3.1"
BOUND = r"\mathbb E f(l) \le \tilde f(u', \varepsilon, l)"
FLOOR = r"g_2 \ge \varepsilon"
OBLIVIOUS = [r"g_1, g_2 \text{ fixed in advance}", FLOOR]
SLOPE = r"K = \max\left(\frac{1}{1 + e}, \frac{|A|}{1 + (2|A| - 1)e}\right)"
# The thesis takes ε < 1/|X|. The simplest fractions come first.
OPEN_FLOORS = list(
    dict.fromkeys(Fraction(a, b) for b in range(3, 9) for a in range(1, (b + 1) // 2))
)


def against_best_play(
    bound: Callable[[int, Fraction, int, int], Fraction],
    most: int,
    *,
    rule: Rule = "context",
    adversary: Adversary = "oblivious",
    floors: Sequence[Fraction] = FLOORS,
    least_level: int = 1,
    alphabets: Sequence[int] = (2,),
    floored: bool = True,
) -> Check:
    def holds(phrases: int, level: int, floor: Fraction, actions: int) -> Outcome:
        least = obeyed(floor, floored)
        best = worst_case(phrases, least, level, rule=rule, adversary=adversary, actions=actions)
        return at_most(best.value, bound(phrases, floor, level, actions))

    def with_command(**case: Any) -> dict[str, str]:
        fields = {name: str(value) for name, value in case.items()}
        play = {"floor": obeyed(case["floor"], floored), "rule": rule, "adversary": adversary}
        words = (f"--{name} {value}" for name, value in (fields | play).items())
        return fields | {"command": f"lzproofs worst-case {' '.join(words)}"}

    cases = (
        {"phrases": phrases, "level": level, "floor": floor, "actions": actions}
        for phrases in range(1, most + 1)
        for level in range(least_level, phrases + 1)
        for floor in floors
        for actions in alphabets
    )
    sizes = f"{' or '.join(map(str, alphabets))} actions, 2 responses"
    return Exhaustive(
        holds,
        cases,
        range=f"all {adversary} play of up to {most} phrases, l ≥ {least_level}, {sizes}, "
        f"ε in {{{', '.join(map(str, floors))}}}",
        describe=with_command,
    )


def printed(phrases: int, floor: Fraction, level: int, actions: int) -> Fraction:
    return Fraction(f_tilde(phrases, floor, level))


@claim(
    "branching-bound",
    source=SOURCE,
    statement=BOUND,
    hypotheses=[*OBLIVIOUS, r"\text{phrases end as in line 10}"],
    depends=["eq-3.34.as-printed", "subtree-visits", "superadditivity", "eq-3.39", "eq-3.42"],
    expect="refuted",
    flaw="error",
    note="A larger constant repairs it, and f̃ itself stands once ε(l − 1) ≥ 1, so the order of "
    "E U′ is unharmed. The thesis first states the bound within a max, which we read as min, and "
    "then sets out to prove it in this form.",
)
def branching_bound() -> Check:
    """In the mean, at most f̃(u′, ε, l) pairs get l visits in u′ phrases."""
    return against_best_play(printed, 6, floors=OPEN_FLOORS)


@claim(
    "branching-bound.higher-levels",
    source=SOURCE,
    statement=BOUND,
    hypotheses=[*OBLIVIOUS, r"\text{phrases end as in line 10}", r"l \ge 2"],
    expect="refuted",
    flaw="error",
    note="So the failure is no accident of l = 1. The same repair covers it.",
)
def higher_levels() -> Check:
    """The bound f̃ holds at least for levels of 2 or more."""
    return against_best_play(printed, 6, floors=OPEN_FLOORS, least_level=2)


@claim(
    "branching-bound-pair-rule",
    source=SOURCE,
    statement=BOUND,
    hypotheses=[*OBLIVIOUS, r"\text{phrases end at a new (context, action) pair}"],
    depends=["eq-3.34", "superadditivity-repaired", "eq-3.39", "eq-3.42"],
    expect="verified",
    neighbours={"phrases end as in line 10": {"rule": "context"}, **NO_FLOOR},
    timeout=60,
)
def pair_rule(rule: Rule = "pair", floored: bool = True, thorough: bool = False) -> Check:
    """With a floor, f̃ bounds oblivious play if a phrase ends at a new pair, not a new context."""
    return against_best_play(printed, 7 if thorough else 6, rule=rule, floored=floored)


@claim(
    "branching-bound-pair-rule.adaptive",
    source="lzproofs, docs/bounding-u.md, open questions",
    statement=BOUND,
    hypotheses=[
        r"\text{adaptive play}",
        FLOOR,
        r"\text{phrases end at a new (context, action) pair}",
    ],
    expect="verified",
    note="Evidence on an open question: no proof covers every size.",
    neighbours={"phrases end as in line 10": {"rule": "context"}, **NO_FLOOR},
    timeout=600,
)
def pair_rule_adaptive(rule: Rule = "pair", floored: bool = True, thorough: bool = False) -> Check:
    """With a floor and the pair rule, f̃ bounds adaptive play too, at the sizes solved."""
    most = 13 if thorough else 9
    return against_best_play(printed, most, rule=rule, adversary="adaptive", floored=floored)


@claim(
    "branching-bound-repaired",
    source=SOURCE,
    statement=r"\mathbb E f(l) \le K (u' - e), \quad e = \varepsilon(l - 1), \quad " + SLOPE,
    hypotheses=[*OBLIVIOUS, r"\text{phrases end as in line 10}", r"u' \ge l"],
    depends=["eq-3.34", "subtree-visits-repaired", "eq-3.42", "branching-bound-repaired.step"],
    repairs="branching-bound",
    expect="verified",
    neighbours={"one action fewer in K": {"fewer": 1}, **NO_FLOOR},
    timeout=120,
)
def repaired(fewer: int = 0, floored: bool = True, thorough: bool = False) -> Check:
    """With a floor, oblivious play under line 10 obeys the bound with the slope K."""

    def bound(phrases: int, floor: Fraction, level: int, actions: int) -> Fraction:
        return Fraction(f_repaired(phrases, floor, level, actions - fewer))

    return against_best_play(bound, 7 if thorough else 6, alphabets=(2, 3), floored=floored)


@claim(
    "branching-bound-repaired.step",
    source="lzproofs, docs/branching.md",
    statement=r"j + K(n - 1 - 2je) \le K(n - e)",
    hypotheses=[r"1 \le j \le |A|", r"e \ge 0", SLOPE],
    expect="proved",
    neighbours={"the printed slope": {"slope": "1/(1 + e)"}},
)
def repaired_step(slope: str = "max(1/(1 + e), A/(1 + (2*A - 1)*e))") -> Check:
    """Algebra: the slope K satisfies the last inequality of the inductive step."""
    return Formula(
        "j + K*(n - 1 - 2*j*e) <= K*(n - e)",
        where=["A, n: int >= 1", "j: int in [1, A]", "e: real >= 0", f"K := {slope}"],
    )


@claim(
    "branching-conclusion",
    source=f"{SOURCE}, after equation (3.31)",
    statement=r"\mathbb E U' \le (2 + 2.19/\varepsilon)\, u' = O(u'/\varepsilon)",
    hypotheses=[*OBLIVIOUS, r"\text{phrases end as in line 10}"],
    depends=["u-level-sum", "branching-bound", "f-tilde-upper", "branching-conclusion.sum"],
    expect="verified",
    neighbours={"no term in 1/ε": {"as_if_floor": 100}, **NO_FLOOR},
    timeout=120,
)
def conclusion(
    as_if_floor: int | None = None, floored: bool = True, thorough: bool = False
) -> Iterator[Check]:
    """With a floor, oblivious play has E U′ ≤ (2 + 2.19/ε)u′, as the thesis's order requires."""

    def bound(phrases: int, floor: Fraction) -> Fraction:
        return Fraction(u_repaired(phrases, as_if_floor or floor))

    yield mean_u_at_most(bound, "oblivious", 7 if thorough else 6, floored, thorough)

    def from_the_repair(phrases: int, floor: Fraction, actions: int) -> Outcome:
        levels, least = range(2, phrases + 1), obeyed(floor, floored)
        higher = sum(ball(f_repaired(phrases, least, l, actions)) / ball(l).sqrt() for l in levels)
        return at_most(2 * phrases - 1 + higher, bound(phrases, floor))

    yield Exhaustive(
        from_the_repair,
        grid(phrases=[*range(1, 20), 100, 1000], floor=FLOORS, actions=[2, 10]),
        range="the repaired bound summed over levels: u′ < 20, 100 and 1000, 2 and 10 actions",
        label="from the repaired bound",
    )


@claim(
    "branching-conclusion.sum",
    source="lzproofs, docs/branching.md",
    statement=r"\sum_{l \ge 2} \frac{1}{(l - 1)\sqrt l} \le 2.19",
    expect="verified",
    neighbours={"2.18": {"constant": Fraction(218, 100)}},
)
def level_series(constant: Fraction = U_CONSTANT) -> Check:
    """The series of 1/((l − 1)√l), from l = 2, sums to at most 2.19."""

    def enclosed(terms: int) -> Outcome:
        head = sum(1 / (k * ball(k + 1).sqrt()) for k in range(1, terms + 1))
        # The tail lies between the integrals of x^(−3/2) from terms + 2 and from terms.
        tail = (2 / ball(terms + 2).sqrt()).union(2 / ball(terms).sqrt())
        return at_most(head + tail, constant)

    return Exhaustive(enclosed, [{"terms": 1000}], range="the whole series, in ball arithmetic")
