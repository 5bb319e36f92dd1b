"""The counting steps of the branching argument: Wu (2023), equations (3.25) to (3.34).

Each is checked on every small tree, path by path, so it holds in the mean for any play. The sum
over levels is also proved for all sizes.
"""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from lzproofs.theory.branching import f_tilde
from lzproofs.theory.tree import Context, Pair, Tree, pair_name, pairs_along
from lzproofs.verify import Check, Formula, Outcome, claim, equal, exactly

from .._u_bound import FLOORS, on_every_tree, onward, steps_of, stream_of
from ._branching_process import ACTIONS, GAINS, LEMMAS, LEVELS, NEIGHBOUR_SECONDS


def by_levels(extra: int = 0) -> Formula:
    level = f"l + {extra}" if extra else "l"
    text = f"U == sum(f({level})/sqrt(l), l, 1, n*A)"
    where = [*ACTIONS, "R(u, c): int in [0, 1]", *LEVELS, *GAINS]
    if extra:
        return Formula(text, where, seconds=NEIGHBOUR_SECONDS)
    file = LEMMAS / "branching_tree.toml"
    return Formula(text, where, proof="use level-sum with L = n*A", lemmas=file)


@claim(
    "u-level-sum",
    source="Wu (2023), equations (3.25) to (3.31)",
    **by_levels().displayed,
    expect="proved",
    flaw="one-symbol",
    note="We read the i of (3.31) as l. There are n phrases, C contexts and A actions. "
    "R(u, c) is 1 if phrase u reaches context c, where it takes the action g(u, c). That step's "
    "n_t is m(u, c).",
    neighbours={"pairs with more than l visits": {"extra": 1}},
    timeout=60,
)
def level_sum(extra: int = 0, thorough: bool = False) -> Iterator[Check]:
    """U is the sum over levels l of f(l)/√l, where f(l) pairs have l visits or more."""
    yield by_levels(extra)

    def same_terms(tree: Tree) -> Outcome:
        by_step = Counter(n for _, n, _ in steps_of(stream_of(tree)))
        by_level = Counter({l: tree.f(l + extra) for l in range(1, tree.phrases + 1)})
        return exactly(by_step == by_level)

    yield on_every_tree(same_terms, thorough)


def visits_check(repaired: bool, thorough: bool) -> Check:
    def one_ends_here(tree: Tree) -> Outcome:
        first: dict[Context, int] = {}
        passed: Counter[Pair] = Counter()
        for (context, action), _, _ in steps_of(stream_of(tree)):
            first.setdefault(context, action)
            if context:
                passed[context[:-1], context[-1][0]] += 1
        for pair, count in tree.counts.items():
            expected = count - (first[pair[0]] == pair[1] or not repaired)
            if passed[pair] != expected:
                return equal(passed[pair], expected, pair=pair_name(pair))
        return exactly(passed == onward(tree))

    return on_every_tree(one_ends_here, thorough)


@claim(
    "subtree-visits",
    source="Wu (2023), section 3.3.1, after equation (3.34)",
    statement=r"\sum_x |S^x| = |S| - 1",
    hypotheses=[r"S = S_{(c, a)} \ne \emptyset"],
    expect="refuted",
    flaw="error",
    note="This is the proof's real error: under line 10 a phrase ends at a new context, so only "
    "a context's first action loses a visit. The bound f̃ falls with it, but the order of E U′ "
    "stands.",
)
def subtree_visits(thorough: bool = False) -> Check:
    """All but one of a pair's visits go on to the contexts beneath it."""
    return visits_check(False, thorough)


@claim(
    "subtree-visits-repaired",
    source="Wu (2023), section 3.3.1, after equation (3.34)",
    statement=r"\sum_x |S^x| = |S| - \mathbf 1[a \text{ is the first action taken at } c]",
    hypotheses=[r"S = S_{(c, a)} \ne \emptyset"],
    repairs="subtree-visits",
    expect="verified",
    neighbours={"every action loses a visit": {"repaired": False}},
    timeout=60,
)
def subtree_visits_repaired(repaired: bool = True, thorough: bool = False) -> Check:
    """A pair passes all its visits on, but for one if its action was its context's first."""
    return visits_check(repaired, thorough)


@cache
def merging_gains(counts: tuple[int, ...], level: int) -> bool:
    """From (3.33) to (3.34), at a context whose actions have these counts."""
    return all(
        sum((f_tilde(count, floor, level) for count in counts), Fraction(0))
        <= f_tilde(sum(counts), floor, level)
        for floor in FLOORS
    )


def recursion_check(as_printed: bool, thorough: bool) -> Check:
    def recurs(tree: Tree) -> Iterator[Outcome]:
        v: Counter[tuple[Pair, int]] = Counter()
        for pair, n, _ in steps_of(stream_of(tree)):
            for level in range(1 if as_printed else n, n + 1):
                for above in pairs_along(pair):
                    v[above, level] += 1
        beneath: Counter[tuple[Pair, int]] = Counter()
        for ((context, _), level), steps in v.items():
            if context:
                beneath[(context[:-1], context[-1][0]), level] += steps
        wrong = [key for key in v if v[key] != 1 + beneath[key]]
        yield exactly(not wrong, at=[f"{pair_name(pair)}, l = {level}" for pair, level in wrong])

        shares: dict[Context, tuple[int, ...]] = {}
        for (context, _), count in tree.counts.items():
            shares[context] = (*shares.get(context, ()), count)
        levels = range(1, tree.phrases + 1)
        yield exactly(all(merging_gains(each, l) for each in shares.values() for l in levels))

    return on_every_tree(recurs, thorough)


RECURSION = r"V^l_{(c,a)} = 1 + \sum_{x, a'} V^l_{(c,a,x,a')}"
REACHED = r"|S_{(c,a)}| \ge l"


@claim(
    "eq-3.34.as-printed",
    source="Wu (2023), the definition of V, and equation (3.32)",
    statement=RECURSION,
    hypotheses=[REACHED, r"V^l \text{ counts the steps with } n_t \ge l"],
    expect="refuted",
    flaw="one-symbol",
    note="The definition of V has ≥ for =. A pair then counts once for each visit from its l-th "
    "on, where (3.32) and f(l) count it once. Harmless: the argument is the one for n_t = l.",
    timeout=60,
)
def printed_recursion(thorough: bool = False) -> Check:
    """With V as printed, a pair with l visits counts once for itself."""
    return recursion_check(True, thorough)


@claim(
    "eq-3.34",
    source="Wu (2023), equations (3.32) to (3.34), with V repaired",
    statement=RECURSION + r", \quad \sum_{x, a'} \tilde f(|S^{(x,a')}|) \le \sum_x \tilde f(|S^x|)",
    hypotheses=[REACHED, r"V^l \text{ counts the steps with } n_t = l"],
    depends=["superadditivity"],
    repairs="eq-3.34.as-printed",
    expect="verified",
    note="The step between these two, (3.33), is the induction hypothesis.",
    neighbours={"V counts n_t ≥ l, as printed": {"as_printed": True}},
    timeout=60,
)
def recursion(as_printed: bool = False, thorough: bool = False) -> Check:
    """If V counts the steps with n_t = l, a pair with l visits counts once, and the rest of V
    lies beneath it.
    """
    return recursion_check(as_printed, thorough)
