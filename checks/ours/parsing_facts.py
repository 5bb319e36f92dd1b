"""Fact A of docs/bounding-u.md, and all else that the bounds on E U take from the parsing rule."""

from collections import Counter
from collections.abc import Iterator

from lzproofs.theory.tree import Context, Pair, Tree
from lzproofs.verify import Check, Formula, Outcome, claim, exactly

from .._parsing import (
    FACTS,
    LEGEND,
    NAMES,
    NEXT_COUNTS,
    RULE,
    SIGMA,
    changed,
    dropping,
    from_the_rule,
    jointly,
)
from .._recordings import on_recordings, proved_and_run
from .._u_bound import PAGE, on_every_tree, onward

SETTING, FACT_A = f"{PAGE}, setting", f"{PAGE}, fact A"
ANY_PAIR = ["k: int in [1, T]", "z: int >= 0", "b: int in [1, A]"]  # at any step k


@claim(
    "parsing-rule",
    source=SETTING,
    statement=r"\text{the parser and the agent meet these hypotheses}",
    hypotheses=Formula("T >= 1", [*NAMES, *RULE.values()]).displayed["hypotheses"],
    expect="verified",
    note=f"The theorems about every stream assume only these. {LEGEND}",
    neighbours={"a phrase ends at its first new pair": {"ending": "m(t) == 0"}},
    timeout=60,
)
def rule(ending: str = "N(t) == 0", thorough: bool = False) -> Check:
    """The parser and the agent have the contexts, phrases and counts of the stated rule."""
    lines = [line.replace("N(t) == 0", ending) for line in RULE.values()]
    return on_recordings(Formula("T >= 1", [*NAMES, *lines]).statement.hypotheses, thorough)


def falls_by(fall: int) -> str:
    return (
        "sum(visits(k, child(z, b, j)), j, 1, X) <= count(k, z, b)"
        f" and visits(k, child(z, b, y)) <= max(0, visits(k, z) - {fall})"
    )


FALLING = from_the_rule(
    falls_by(1),
    "use children-share with t = k\nuse child-below-parent with t = k",
    [*ANY_PAIR, "y: int in [1, X]"],
)


@claim(
    "u-per-phrase.falling",
    source=FACT_A,
    **FALLING.displayed,
    expect="proved",
    note=LEGEND,
    neighbours={"N falls by 2": {"fall": 2}, **dropping("start", "contexts")},
    timeout=60,
)
def falling(fall: int = 1, without: str = "", thorough: bool = False) -> Iterator[Check]:
    """The contexts beneath a pair share its count, and each count is 0 or below its parent's."""
    yield changed(FALLING, falls_by(fall), without, at=["k == T == 4"])

    def falls(tree: Tree) -> Outcome:
        shared = all(visits <= tree.counts[pair] for pair, visits in onward(tree).items())
        fallen = all(n <= tree.visits[c[:-1]] - fall for c, n in tree.visits.items() if c)
        return exactly(shared and fallen)

    yield on_every_tree(falls, thorough)


def one_keeps_more_than(parts: int) -> str:
    return (
        f"sum(1 if visits(k, child(z, b, j)) > count(k, z, b)/{parts} else 0, j, 1, X) <= 1"
        f" and sum(1 if count(k, z, j) > visits(k, z)/{parts} else 0, j, 1, A) <= 1"
    )


HALVING = from_the_rule(
    one_keeps_more_than(2), "use one-response with t = k\nuse one-action with t = k", ANY_PAIR
)


@claim(
    "u-per-phrase.halving",
    source=FACT_A,
    **HALVING.displayed,
    expect="proved",
    note=LEGEND,
    neighbours={"a third in place of a half": {"parts": 3}, **dropping("start")},
    timeout=60,
)
def halving(parts: int = 2, without: str = "", thorough: bool = False) -> Iterator[Check]:
    """At most one response, and at most one action, keeps more than half of a count."""
    yield changed(HALVING, one_keeps_more_than(parts), without, at=["k == T == 4", "z == 0"])

    def one_keeps(tree: Tree) -> Outcome:
        keepers: Counter[Pair | Context] = Counter()
        for context, visits in tree.visits.items():
            if context:
                pair = context[:-1], context[-1][0]
                keepers[pair] += parts * visits > tree.counts[pair]
        for (context, _), count in tree.counts.items():
            keepers[context] += parts * count > tree.visits[context]
        return exactly(max(keepers.values()) <= 1)

    yield on_every_tree(one_keeps, thorough)


COUNTS = from_the_rule(jointly("COUNTS", "EARLY"), "use counts")


@claim(
    "parsing-rule.counts",
    source=SETTING,
    **COUNTS.displayed,
    expect="proved",
    note=LEGEND,
    neighbours={
        "below t − 1": {"text": COUNTS.text.replace("< t", "< t - 1")},
        **dropping("start", "depths", "N", "m"),
    },
    timeout=60,
)
def counts(text: str = "", without: str = "", thorough: bool = False) -> list[Check]:
    """A pair's count is at most its context's, which is below the number of the step."""
    return proved_and_run(changed(COUNTS, text, without), thorough)


ALONG = from_the_rule(FACTS["FALLING"], "use falling")


@claim(
    "parsing-rule.falling",
    source=FACT_A,
    **ALONG.displayed,
    expect="proved",
    note=LEGEND,
    neighbours={
        "N falls by 2": {"text": ALONG.text.replace("- 1", "- 2")},
        **dropping("actions", "responses", "start", "contexts", "depths", "N", "m"),
    },
    timeout=60,
)
def along_a_phrase(text: str = "", without: str = "", thorough: bool = False) -> list[Check]:
    """In a phrase, a context's count is at most the last pair's, and below the last context's."""
    return proved_and_run(changed(ALONG, text, without), thorough)


NEXT = from_the_rule(
    jointly("SHARED", "NEXT"), "use next-pairs-share\nuse next-count", [NEXT_COUNTS]
)


@claim(
    "parsing-rule.next",
    source=FACT_A,
    **NEXT.displayed,
    expect="proved",
    note=LEGEND,
    neighbours={
        "across a phrase's end too": {"text": NEXT.text.replace("N(t) == 0 or ", "")},
        **dropping("actions", "start", "contexts", "depths", "m"),
    },
    timeout=60,
)
def next_pair(text: str = "", without: str = "", thorough: bool = False) -> list[Check]:
    """The pairs that may follow a step share its count, and a phrase goes on to one of them."""
    return proved_and_run(changed(NEXT, text, without), thorough)


LEVELS = from_the_rule(FACTS["LEVELS"], "use levels")


@claim(
    "parsing-rule.levels",
    source=SETTING,
    **LEVELS.displayed,
    expect="proved",
    note=LEGEND,
    neighbours={
        "strictly": {"text": LEVELS.text.replace("<=", "<")},
        **dropping("actions", "responses", "start", "contexts", "depths", "m"),
    },
    timeout=60,
)
def levels(text: str = "", without: str = "", thorough: bool = False) -> list[Check]:
    """No more steps have the count j + 1 than the count j."""
    return proved_and_run(changed(LEVELS, text, without), thorough)


SHALLOW = from_the_rule(FACTS["SHALLOW"], "use shallow with sigma = sigma", [*SIGMA, "k: int >= 0"])


@claim(
    "parsing-rule.shallow",
    source=f"{PAGE}, fact C",
    **SHALLOW.displayed,
    expect="proved",
    note=LEGEND,
    neighbours={
        "one symbol longer": {"text": SHALLOW.text.replace("< k", "<= k")},
        **dropping("start", "contexts", "depths", "N"),
    },
    timeout=60,
)
def shallow(text: str = "", without: str = "", thorough: bool = False) -> list[Check]:
    """No more phrases end at a context of under k symbols than there are such contexts."""
    return proved_and_run(changed(SHALLOW, text, without), thorough)
