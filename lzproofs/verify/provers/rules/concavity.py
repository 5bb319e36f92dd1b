"""A concave function is least at an end of its range."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from lzproofs.verify import language as t
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Expr, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link
from lzproofs.verify.provers.derivation.monotone import Curve
from lzproofs.verify.provers.derivation.schemas import chained
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.goal import Context, Goal, Reduction
from lzproofs.verify.provers.line import Anchor, Line, Walk
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import is_smooth_kind


def concavity(goal: Goal, context: Context) -> Iterator[Reduction]:
    if not context.depth:
        return
    gap, relation = goal.inequality
    for name in (each for each in goal.variables if is_smooth_kind(gap, each)):
        line = Line(goal, name)
        low, high = line.ends(1)[-1], line.ends(-1)[-1]
        within = line.beyond(low, 1) + line.beyond(high, -1)
        inside = line.base.given(*within)
        for f in line.forms():
            with suppress(Unsupported):
                curve = al.cancel(derivative(al.cancel(derivative(f, name)), name))
                if context.refutes(inside.showing(compare(curve, "<=", 0))):
                    continue
                for at_ends, bend in [(relation, "<=")] + [(">=", "<")] * (relation == ">"):
                    smooth, bent = line.smooth(f, inside), inside.showing(compare(curve, bend, 0))
                    ends = line.at_end(f, low, 1, at_ends), line.at_end(f, high, -1, at_ends)
                    outer = ends[0].subgoals + ends[1].subgoals
                    outer += goal.each_of(within if bend == "<" else [])
                    proof = _Arch(line, f, bend, ends, smooth, bent, outer).proof
                    reason = "since {} is concave in {}, so is least at {} or {}"
                    mentions = f, line.variable, low, high
                    yield Reduction(reason, mentions, (*smooth, bent, *outer), proof=proof)


@dataclass(frozen=True)
class _Arch:
    """The subgoals `smooth` and `bent` are about the open interval, and `outer` about its ends."""

    line: Line
    f: Expr
    bend: str
    ends: tuple[Anchor, Anchor]
    smooth: tuple[Goal, ...]
    bent: Goal
    outer: tuple[Goal, ...]

    def proof(self, link: Link) -> Theorem:
        """Where f' >= 0, f has risen all the way from the lower end; and likewise where f' <= 0."""
        line, x, walk = self.line, self.line.variable, Walk(self.line, link, self.f)
        scope, signed = (
            walk.knowing(walk.scope, self.outer),
            compare(self.f, line.goal.inequality[1], 0),
        )
        within, cases = [], []
        for side, end in zip((1, -1), self.ends, strict=True):
            for beyond in line.beyond(end.point, side):
                within.append(beyond)
                if end.is_limit or self.bend == "<":
                    cases.append(scope.show(beyond))
                    continue
                there = scope.given(t.Not(beyond)).show(compare(end.point, "==", x))
                first = scope.show(t.substitute(signed, {line.name: end.point}))
                found = infer.substituted(first, signed, {line.name: there})
                cases.append(infer.given(found, [t.Not(beyond)]))
        scope = walk.knowing(scope.given(*within), self.smooth)
        normal = scope.normal(derivative(self.f, line.name))
        slope, halves = infer.sides(normal)[1], []
        for side in (1, -1):
            sloping = compare(slope, ">=" if side > 0 else "<=", 0)
            halves.append(
                infer.given(self._half(walk, scope.given(sloping), sloping, side), [sloping])
            )
        cases.append(infer.given(infer.linear(signed, normal, *halves), within))
        return walk.multiple.conclude(infer.tautology(signed, *cases))

    def _half(self, walk: Walk, scope: Scope, sloping: t.Compare, side: int) -> Theorem:
        name, growth = self.line.name, t.MIRRORED[self.bend]
        relation = growth if side > 0 else self.bend
        slope = walk.curve(sloping.left, self.smooth, self.bent)

        def inside(inner: Scope, point: Expr) -> list[Theorem]:
            known = walk.smooth_at(inner, point, self.smooth)
            inner = inner.knowing(*known)
            steeper = slope.moved(inner, self.line.variable, point, -side, relation)
            return [*known, chained(inner, steeper, logic.assume(sloping), relation)]

        return walk.away(scope, Curve(self.f, name, inside), self.ends[side < 0], side, growth)
