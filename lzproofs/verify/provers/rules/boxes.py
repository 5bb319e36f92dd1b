"""Inequalities with room to spare in several variables, by bisecting their ranges."""

from collections.abc import Iterator

from lzproofs.verify import language as t
from lzproofs.verify.kernel.intervals import LINE, Interval, certain, midpoint
from lzproofs.verify.provers.goal import Context, Goal, Reduction

PIECES, MAX_VARIABLES = 400, 4


def boxes(goal: Goal, context: Context) -> Iterator[Reduction]:
    names, facts = goal.variables, goal.facts
    spans = {name: facts.box.get(name, LINE) for name in names}
    bounded_ranges = all(span.ball().is_finite() for span in spans.values())
    if context.depth < 2 or not 1 <= len(names) <= MAX_VARIABLES or not bounded_ranges:
        return
    settling = [goal.claim, *map(t.negate, facts.comparisons)]
    pending = [(facts.box | spans, 0)]
    for count in range(1, PIECES * context.depth):
        facts.session.seconds_left()
        box, turn = pending.pop()
        if not any(certain(each, box) for each in settling):
            if turn > 12 * len(names):
                return
            name = names[turn % len(names)]
            span, middle = box[name], midpoint(box[name], whole=False)
            halves = Interval(span.low, middle), Interval(middle, span.high)
            pending += [(box | {name: half}, turn + 1) for half in halves]
        if not pending:
            yield Reduction(f"by interval arithmetic on {(count + 1) // 2} box(es)", cost=0)
            return
