"""Series of sequences that end in zeros or fall geometrically, written as finite formulas.

With them, the search can solve a hypothesis such as sum(p(i), i, 1, oo) == 1.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from lzproofs.machine import cpu_time
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.simplify import simplify
from lzproofs.verify.provers.solver.facts import Facts
from lzproofs.verify.provers.solver.session import OutOfTime, Session
from lzproofs.verify.provers.symbolic import Unsupported
from lzproofs.verify.provers.symbolic import algebra as al

SECONDS = 0.2


def closed_tail(
    series: t.Big, start: int, filled: Callable[[t.Expr], t.Expr], given: Iterable[t.Formula]
) -> t.Expr:
    """The series from `start` on, with the sequences filled in, in closed form if it has one."""
    k, tail = t.Var(series.index), replace(series, low=t.expression(start))
    with suppress(Unsupported, OutOfTime):
        hypotheses = (*given, t.compare(k, ">=", start))
        facts = Facts.of(Session(cpu_time() + SECONDS), hypotheses, {k.name})
        if (term := simplify(filled(series.body), facts)) == al.ZERO:
            return al.ZERO
        ratio = simplify(t.substitute(term, {k.name: k + 1}) / term, facts)
        if not al.mentions(ratio, k.name) and facts.holds(t.compare(ratio**2, "<", 1)):
            return t.substitute(filled(series.body), {k.name: start}) / (1 - ratio)
    return filled(tail)
