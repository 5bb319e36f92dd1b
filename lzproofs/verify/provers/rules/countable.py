"""What a hypothesis on a series says of its terms, as for a countable distribution."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lzproofs.verify import language as t
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, Formula, compare
from lzproofs.verify.library import term_of
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.goal import Context, Goal, Reduction, parts_of, sums, weight
from lzproofs.verify.provers.symbolic import algebra as al


def within_series(goal: Goal, context: Context) -> Iterator[Reduction]:
    for hypothesis in goal.facts.comparisons if context.depth else ():
        for series in (each for each in parts_of(hypothesis, t.Big) if each.high == t.INFINITY):
            inner, term = goal.facts.about_terms(series)
            if series.kind == "sum" and inner.sign(term, strict=False) > 0:
                yield from _partial_sums(goal, series)
            if any(each.high == t.INFINITY for each in sums(goal)):
                yield from _homogeneous(goal, hypothesis, series)


def _partial_sums(goal: Goal, series: t.Big) -> Iterator[Reduction]:
    """Those that end where the claim looks are at most the series."""
    places = [each.high for each in parts_of(goal.claim, t.Big)]
    places += (index for each in parts_of(goal.claim, t.Call) for index in each.args)
    if getattr(goal.claim, "relation", "") in ("<", ">"):  # The next term may make it strict.
        places += [each + 1 for each in places if each != t.INFINITY]
    lasts = [each for each in dict.fromkeys(places) if t.is_integer(each, goal.facts.integers)]
    if facts := [compare(replace(series, high=each), "<=", series) for each in lasts]:
        subgoal = goal.given(*facts).without("within_series")
        proof = partial(_by_partial_sums, series, lasts)
        yield Reduction("since {}", (t.all_of(facts),), (subgoal,), cost=0, proof=proof)


def _by_partial_sums(series: t.Big, lasts: list[Expr], link: Link) -> Theorem:
    f, a = term_of(series), series.low
    found = (link.scope.apply("series-above-partial", f=f, a=a, b=each) for each in lasts)
    return link.scope.knowing(*found).use(link.theorems[0])


def _homogeneous(goal: Goal, hypothesis: t.Compare, series: t.Big) -> Iterator[Reduction]:
    """The hypothesis turns the rest of the gap into a series, to be compared term by term."""
    (gap, relation), known = goal.inequality, al.gap(hypothesis)[0]
    rest = gap
    for each in sums(goal):
        rest = weight(goal.showing(compare(rest, relation, 0)), each)[1]
    constant = weight(goal.showing(compare(known, relation, 0)), series)[1]
    if al.ZERO not in (rest, constant) and goal.facts.sign(constant):
        claim: Formula = compare(gap - rest / constant * known, relation, 0)
        excess = goal.showing(compare(rest / constant * known, ">=", 0)).without("within_series")
        yield Reduction("by {}", (hypothesis,), (excess, goal.showing(claim)), cost=0)
