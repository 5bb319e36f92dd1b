"""The bound on E f(l) in the branching process, and its repair: Wu (2023), section 3.3.1.

Each bound is compared with the exact maximum over all play. The repair and its conclusion are also
proved for all sizes, in lemmas/branching.toml, which docs/branching.md explains.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from lzproofs.theory.adversary import Adversary, worst_case
from lzproofs.theory.branching import Oblivious, f_repaired, f_tilde, u_repaired
from lzproofs.theory.tree import Context, Rule
from lzproofs.verify import Check, Exhaustive, Formula, Outcome, at_most, ball, claim, exactly, grid

from .._u_bound import FLOORS, NO_FLOOR, mean_u_at_most, obeyed
from ._branching_process import (
    GAINS,
    LEVELS,
    RULE,
    by_the_hypotheses,
    by_the_library,
    fixed_play,
    of_the_process,
)

SOURCE = "Wu (2023), section 3.3.1"
BOUND = r"\mathbb E f(l) \le \tilde f(u', \varepsilon, l)"
FLOOR = r"g_2 \ge \varepsilon"
OBLIVIOUS = [r"g_1, g_2 \text{ fixed in advance}", FLOOR]
SLOPE = ["e := eps*(l - 1)", "K := max(1/(1 + e), A/(1 + (2*A - 1)*e))"]
NOTATION = (
    "There are n phrases, A actions and M responses. Contexts 1 to C are any finite part of the "
    "tree: c follows p(c) by the action a(c) and the response x(c). R(u, c) is 1 if phrase u "
    "reaches c, where it takes the action g(u, c) and gets the response X(u, c)."
)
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


# Where the bound fails without each hypothesis. It would survive the loss of R(u, 1) = 1, which
# only says that every phrase starts at the root.
FAILURES = {
    "floor": [*fixed_play(4, [1], "c <= u"), "M == 2; l == 3; eps == 1/2"],
    "second response": [*fixed_play(3, [1], "c <= u"), "M == 1; l == 2; eps == 1"],
    "order of contexts": [*fixed_play(2, [0, -1], "c <= 1 or u == 2"), "M == 2; l == 1; eps == 0"],
    "distinct contexts": [*fixed_play(2, [1, 1], "c == 1 or u == 2"), "M == 2; l == 1; eps == 0"],
    "parsing rule": [*fixed_play(1, [1], "c >= 1"), "M == 2; l == 1; eps == 0"],
    "limit on l": ["n == 1; C == 1; A == 1; M == 2; l == 4; eps == 1/2"],
    "independence": [
        "n == 4; C == 3; A == 1; M == 2; l == 3; eps == 1/2",
        "p(c) == 1 for c; x(c) == (1 if c == 2 else 2) for c",
        "Y ~ Bernoulli(1/2); X(u, c) == (1 if Y == 1 else 2) for u, c",
        "R(u, c) == (1 if c == 1 or u >= 2 and Y == (1 if c == 2 else 0) else 0) for u, c",
    ],
}


def mean_f(without: str = "") -> Formula:
    level = "l: int >= 1" if without == "limit on l" else "l: int in [1, n]"
    where, near = ["eps: real >= 0", level, *LEVELS, *SLOPE], FAILURES.get(without, [])
    return of_the_process("E[f(l)] <= K*(n - e)", where, "repaired-bound", without, near)


@claim(
    "branching-bound-repaired",
    source=SOURCE,
    **mean_f().displayed,
    repairs="branching-bound",
    expect="proved",
    note=f"{NOTATION} The claim branching-process compares this process with the library's.",
    neighbours={
        "one action fewer in K": {"fewer": 1},
        **{f"no {name}": {"without": name} for name in FAILURES},
    },
    timeout=120,
)
def repaired(fewer: int = 0, without: str = "", thorough: bool = False) -> Iterator[Check]:
    """With a floor, oblivious play under line 10 obeys the bound with the slope K."""
    yield mean_f(without)

    def bound(phrases: int, floor: Fraction, level: int, actions: int) -> Fraction:
        return Fraction(f_repaired(phrases, floor, level, actions - fewer))

    most = 7 if thorough else 6
    yield against_best_play(bound, most, alphabets=(2, 3), floored=without != "floor")


@claim(
    "branching-process",
    source=f"{SOURCE}, and line 10 of Algorithm 1",
    statement=r"\text{the counts } N(c, b) \text{ have the law of the parsing tree's counts}",
    hypotheses=[r"\text{those of the repaired bound}"],
    expect="verified",
    neighbours={"a phrase goes on from a new context too": {"earlier": 0}},
)
def process(earlier: int = 1, thorough: bool = False) -> Check:
    """The hypotheses of the repaired bound describe the library's branching process."""
    rule, most = RULE.replace(">= 1", f">= {earlier}"), 5 if thorough else 4

    def uneven(u: int, context: Context, action: int) -> tuple[Fraction, Fraction]:
        first = Fraction(u + len(context) + 2 * action, 17)
        return first, 1 - first

    def same_law(phrases: int, switch: int) -> Outcome:
        player = Oblivious(lambda u, context: int(u == switch + 2 * len(context)), uneven)
        return exactly(by_the_hypotheses(player, phrases, rule) == by_the_library(player, phrases))

    return Exhaustive(
        same_law,
        grid(phrases=range(1, most + 1), switch=range(4) if thorough else [2]),
        range=f"the joint law of the counts at nine contexts, for up to {most} phrases of fixed "
        "play whose actions and laws vary with the phrase and the context",
    )


def mean_u(floored: bool = True) -> Formula:
    text, where = "E[U] <= (2 + 2.19/eps)*n", ["eps: real > 0", *GAINS]
    if floored:
        return of_the_process(text, where, "mean-of-u")
    chain = [*fixed_play(5, [1, 2, 3, 4], "c <= u"), "M == 2; eps == 100"]
    return of_the_process(text, where, "mean-of-u", "floor", chain)


@claim(
    "branching-conclusion",
    source=f"{SOURCE}, after equation (3.31)",
    **mean_u().displayed,
    depends=["u-level-sum", "branching-bound", "f-tilde-upper"],
    expect="proved",
    note=f"{NOTATION} Here U is the thesis's U′, and m(u, c) its n_t.",
    neighbours={"no term in 1/ε": {"as_if_floor": 100}, **NO_FLOOR},
    timeout=120,
)
def conclusion(
    as_if_floor: int | None = None, floored: bool = True, thorough: bool = False
) -> Iterator[Check]:
    """With a floor, oblivious play has E U′ ≤ (2 + 2.19/ε)u′, as the thesis's order requires."""
    yield mean_u(floored and not as_if_floor)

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
