"""The lemmas that a solver needs: on the atoms of a formula, and from quantified facts."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import combinations, islice, product

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.terms import has_value, memoized
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, Op, compare
from lzproofs.verify.library import lemma, term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation import leaves, signs
from lzproofs.verify.provers.derivation.scope import QUICK, Scope, is_sort
from lzproofs.verify.provers.solver.atom_facts import Citation, lemmas_between, lemmas_on
from lzproofs.verify.provers.solver.instances import matches
from lzproofs.verify.provers.symbolic import algebra as al
from lzproofs.verify.provers.symbolic.domain import strict_parts

MAX_INSTANCES = 30  # of one fact at the arbitrary variables


class Question:
    """A formula, with all in hand that may bear on it. If `plain`, nothing else is shown for it."""

    def __init__(
        self, scope: Scope, formula: Formula, using: tuple[Theorem, ...], plain: bool = False
    ) -> None:
        self.scope, self.formula, self.using, self.plain = scope, formula, using, plain
        self.premises = cache(self._premises)

    @cached_property
    def _facts(self) -> list[Theorem]:
        own = [self.formula, *(each.conclusion for each in self.using)]
        return [*self.using, *leaves.connected(self.scope, own)]

    def _premises(self, level: int) -> tuple[Theorem, ...]:
        found = list(self._facts)
        general = [*_quantified([*self.using, *self.scope.theorems]), *self._term_facts()]
        ground = t.all_of([self.formula, *(each.conclusion for each in found)])
        first = list(_instances(self.scope, general, ground, level >= 1))
        again = t.all_of(each.conclusion for each in first)
        found += [*first, *_instances(self.scope, general, again, False)]
        present = atoms_of(t.all_of([self.formula, *(each.conclusion for each in found)]))
        if any(isinstance(each, Op) and each.name in ("sin", "cos", "atan") for each in present):
            present = tuple(dict.fromkeys((*present, t.PI)))  # Their lemmas mention it.
        own, around = atoms_of(self.formula), self.scope.session.examined
        for atom in present:
            found += map(infer.unconditional, of_atom(atom, level))
            if not (self.plain and t.free_variables(atom)):
                found += signs.range_of(self.scope, atom)
            if isinstance(atom, t.Call):
                found += _of_call(self.scope, atom, self.plain or is_sort(self.formula))
            # Showing the sign of a term must not ask again about the sums around it.
            wanted = atom not in around and (atom in own or not around)
            if isinstance(atom, t.Big) and wanted and not (self.plain or is_sort(self.formula)):
                around.append(atom)
                try:
                    found += _of_range(self.scope, atom)
                finally:
                    around.pop()
        for pair in combinations(present, 2):
            found += map(infer.unconditional, of_pair(*pair, level))
        return tuple(dict.fromkeys(found))

    def _term_facts(self) -> Iterator[Theorem]:
        """Each term of a sum that has a value has one too."""
        known = [pair for pair in self.scope.known.items() if isinstance(pair[0], t.Compare)]
        sources = {part: theorem for each, theorem in known for part in strict_parts(each)}
        for big in sources if self.scope.fixed and not self.plain else ():
            if isinstance(big, t.Big):
                with suppress(Refused):  # Showing its value afresh would lead back here.
                    value = infer.linear(has_value(big), sources[big])
                    yield terms_have_values(self.scope.knowing(value), big)


def terms_have_values(scope: Scope, big: t.Big) -> Theorem:
    """For all i in its range, the term of a sum or product that has a value has one."""
    finite = big.high != t.INFINITY
    name = (
        f"{big.kind}-terms"
        if finite
        else "series-terms"
        if big.kind == "sum"
        else "infinite-prod-terms"
    )
    ends = {"a": big.low, "b": big.high} if finite else {"a": big.low}
    value = scope.show(has_value(big), effort=QUICK)
    found = scope.apply(name, value, f=term_of(big), **ends)
    return infer.tautology(t.conjuncts(found.conclusion)[-1], found)


@memoized
def atoms_of(node: t.Node) -> tuple[Expr, ...]:
    """In normal form, at every depth, outside quantifiers and the terms of sums."""
    found: list[Expr] = []
    if isinstance(node, Expr):
        with suppress(Refused):
            for atom in al.atoms(al.cancel(node)):
                inner = (atom.low, atom.high) if isinstance(atom, t.Big) else t.children(atom)
                found += [atom] * (not al.is_arithmetic(atom) and not isinstance(atom, t.Var))
                found += [each for part in inner if part != t.INFINITY for each in atoms_of(part)]
    elif isinstance(node, t.Compare) and node == whole(node.left):
        found += atoms_of(node.left)
    elif not isinstance(node, t.ForAll):
        found += [each for part in t.children(node) for each in atoms_of(part)]
    return tuple(dict.fromkeys(found))


def _quantified(theorems: Iterable[Theorem]) -> Iterator[Theorem]:
    for theorem in dict.fromkeys(theorems):
        parts = t.conjuncts(theorem.conclusion)
        yield from (infer.tautology(p, theorem) for p in parts if isinstance(p, t.ForAll))


def _instances(
    scope: Scope, general: list[Theorem], ground: Formula, wide: bool
) -> Iterator[Theorem]:
    """At the indices that `ground` mentions, and at the arbitrary variables."""
    for theorem in general:
        fact = theorem.conclusion
        assert isinstance(fact, t.ForAll)
        fixed = [
            [t.Var(each.name) for each in scope.fixed if each.integer or not bound.integer]
            for bound in fact.variables
        ]
        choices: list[tuple[Expr, ...]] = list(islice(product(*fixed), MAX_INSTANCES))
        with suppress(Refused):
            choices += (values for _, values in matches(fact, ground, scope.facts.integers, wide))
        yield from (_at(theorem, values) for values in dict.fromkeys(choices))


_at = memoized(lambda theorem, values: infer.at(theorem, *values))


def _of_call(scope: Scope, call: t.Call, plain: bool) -> list[Theorem]:
    """That it has a value, or else where it does."""
    integers = scope.facts.integers
    if not plain and call.name in scope.session.sequences:
        sort = whole(call) if t.is_integer(call, integers) else has_value(call)
        if all(t.is_integer(each, integers) for each in call.args) and (
            known := scope.attempt(sort)
        ):
            return known
    return [_at(each, call.args) for each in scope.session.domains.get(call.name, ())]


def _lemmas(citations: Iterable[Citation]) -> Iterator[Theorem]:
    for name, values in citations:
        with suppress(Refused):  # While the library is being built, it may lack this one.
            yield lemma(name, **values)


def of_atom(atom: Expr, level: int) -> Iterator[Theorem]:
    yield from _lemmas(lemmas_on(atom, level))
    if isinstance(atom, Op) and atom.name == "^":
        yield from _lemmas([("power-whole", dict(zip("xy", atom.args, strict=True)))])


def of_pair(first: Expr, second: Expr, level: int) -> Iterator[Theorem]:
    yield from _lemmas(lemmas_between(first, second, level))
    if isinstance(first, t.Call) and isinstance(second, t.Call) and first.name == second.name:
        yield from _equal_if(first, second)


def _equal_if(first: t.Call, second: t.Call) -> Iterator[Theorem]:
    """Equal arguments give equal values."""
    pairs = [(a, b) for a, b in zip(first.args, second.args, strict=True) if a != b]
    if any(al.number(a - b) for a, b in pairs):
        return
    args = list(first.args)
    for position, (old, new) in enumerate(zip(first.args, second.args, strict=True)):
        args[position] = t.Var("□")
        if old != new:
            template = compare(first, "==", t.Call(first.name, tuple(args)))
            yield logic.replace(template, "□", old, new)
        args[position] = new


def _of_range(scope: Scope, big: t.Big) -> list[Theorem]:
    """What the signs of its terms say of a sum or a product."""
    found: list[Theorem] = []
    with suppress(Refused):
        finite, term = big.high != t.INFINITY, term_of(big)
        ends = {"a": big.low, "b": big.high} if finite else {"a": big.low}
        inner, body = scope.facts.about_terms(big)
        strict = inner.sign(body)
        sign = strict or inner.sign(body, strict=False)
        if big.kind == "sum" and sign:
            instance = lemma("sum-sign" if finite else "series-sign", f=term, c=sign, **ends)
            found.append(scope.detach(scope.use(instance, effort=QUICK), effort=QUICK))
            if strict:
                end = t.substitute(big.body, {big.index: big.high if finite else big.low})
                filled = compare(big.low, "<=", big.high) if finite else t.TRUE
                found += scope.attempt(t.Implies(filled, compare(sign * end, ">", 0)))
        if big.kind == "prod" and sign > 0:
            name = "prod-bounds" if finite else "infinite-prod-bounds"
            instance = scope.use(lemma(name, f=term, **ends), effort=QUICK)
            found.append(bounds := scope.detach(instance, effort=QUICK))
            side = inner.sign(body - 1, strict=False)
            holding = (*[strict] * finite, side > 0, side < 0)
            for part, holds in zip(t.conjuncts(bounds.conclusion)[1:], holding, strict=True):
                found += (
                    scope.attempt(part.premise) if holds and isinstance(part, t.Implies) else []
                )
    return found
