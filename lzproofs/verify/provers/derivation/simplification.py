"""Evidence for the search's rewriting: the equation between a term and its simplified form."""

from typing import cast

from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.terms import defined, has_value, standard
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, compare
from lzproofs.verify.library import lemma, term_of
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.atoms import terms_have_values
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.simplify import Rewrite, Simplifier, operands
from lzproofs.verify.provers.symbolic import algebra as al


def equation(scope: Scope, simplifier: Simplifier, term: Expr) -> Theorem:
    """term == simplifier.expression(term), where the scope can show the term to be defined."""
    return _Equations(scope, simplifier).of(term, scope.show(defined(term)))


class _Equations:
    def __init__(self, scope: Scope, simplifier: Simplifier) -> None:
        self.scope, self.simplifier = scope, simplifier
        self.done: dict[Expr, Theorem] = {}

    def of(self, term: Expr, source: Theorem) -> Theorem:
        """`source` is a theorem from which it follows at once that the term is defined."""
        if term in self.done:
            return self.done[term]
        result = self.simplifier.expression(term)
        posed = infer.linear(defined(term), source) if defined(term) != t.TRUE else source
        scope = self.scope.knowing(posed)
        if standard(result) == standard(term):
            found = infer.linear(compare(term, "==", result), posed)
        else:
            inner = [each for each in operands(term) if self.simplifier.expression(each) != each]
            found = self._congruent(scope, term, [self.of(each, posed) for each in inner])
            current = infer.sides(found)[1]
            if rewrite := self.simplifier.rewrites.get(term):
                step = self._step(scope.knowing(found), current, rewrite)
                found = infer.chained(infer.chained(found, step), self.of(rewrite.result, step))
            elif current != result:
                normal = infer.linear(defined(current), found)
                found = infer.chained(found, scope.knowing(normal).normal(current))
        self.done[term] = infer.tautology(compare(term, "==", result), found)
        return self.done[term]

    def _congruent(self, scope: Scope, term: Expr, equations: list[Theorem]) -> Theorem:
        """The equations are put to the operands alone, and not to equal parts deeper down."""
        named = {f"□{position}": each for position, each in enumerate(equations)}
        holes = {infer.sides(each)[0]: t.Var(name) for name, each in named.items()}
        template = compare(term, "==", self.simplifier.with_operands(term, holes))
        same = infer.linear(has_value(term), scope.show(defined(term)))
        return infer.substituted(same, template, named)

    def _step(self, scope: Scope, atom: Expr, rewrite: Rewrite) -> Theorem:
        goal = compare(atom, "==", rewrite.result)
        scope = scope.knowing(posed := scope.show(defined(atom)))
        using = [posed, *(scope.show(each) for each in rewrite.needs)]
        if isinstance(atom, t.Call):
            definition = logic.assume(scope.session.function(atom.name).equation())
            using.append(infer.at(definition, *atom.args))
        if rewrite.terms:
            using.append(self._termwise(scope, cast(t.Big, atom), rewrite))
        for name, values in rewrite.lemmas:
            using.append(scope.knowing(*using).apply(name, **values))
        return scope.show(goal, *using)

    def _termwise(self, scope: Scope, big: t.Big, rewrite: Rewrite) -> Theorem:
        """The sum or product equals a constant times that of its simplified terms."""
        assert rewrite.terms
        inner, index, factor, body = rewrite.terms
        values = terms_have_values(scope, big)
        finite, term = big.high != t.INFINITY, t.substitute(big.body, {big.index: t.Var(index)})
        ends = {"a": big.low, "b": big.high} if finite else {"a": big.low}
        name = "sum-scale" if finite else "series-scale"
        name = name if big.kind == "sum" else "prod-equal" if finite else "infinite-prod-equal"
        scale = {"c": factor} if big.kind == "sum" else {}
        instance = lemma(name, f=term_of(big), g=(index, body), **ends, **scale)

        inside = scope.over(variable := t.Variable(index, True))
        bounds = [compare(big.low, "<=", t.Var(index))]
        bounds += [compare(t.Var(index), "<=", big.high)] * finite
        inside = inside.given(*bounds)
        same = _Equations(inside, inner).of(term, inside.at(values, t.Var(index)))
        scaled = factor * body if big.kind == "sum" else body
        same = inside.show(compare(term, "==", scaled), same)
        every = logic.generalise(infer.given(same, bounds), (variable,))
        if factor != al.ONE:  # It may be defined only because the first term is.
            scope = scope.knowing(infer.at(every, big.low))
        return scope.knowing(every).detach(scope.use(instance))


def equivalence(scope: Scope, simplifier: Simplifier, formula: Formula) -> Theorem:
    """That a formula, wherever it is defined, is true just if its simplified form is."""
    result = simplifier.formula(formula)
    both = t.And((t.Implies(formula, result), t.Implies(result, formula)))
    goal, posed = t.Implies(defined(formula), both), t.conjuncts(defined(formula))
    if result == formula:
        return infer.tautology(goal)
    inside = scope.given(*posed)
    parts: list[Theorem] = []
    match formula:
        case t.Compare(_, left, right):
            equations = [equation(inside, simplifier, each) for each in (left, right)]
            holes = dict(zip(("□0", "□1"), equations, strict=True))
            template = compare(t.Var("□0"), formula.relation, t.Var("□1"))
            there = infer.substituted(logic.assume(formula), template, holes)
            holes = {name: infer.flipped(each) for name, each in holes.items()}
            back = infer.substituted(logic.assume(result), template, holes)
            parts += [infer.given(there, [formula]), infer.given(back, [result])]
            parts = [infer.given(each, set(posed) - scope.assumed) for each in parts]
        case t.Implies(premise, conclusion):
            inner = simplifier.under(simplifier.facts.given(premise))
            follows = equivalence(scope.given(premise), inner, conclusion)
            parts += [infer.given(follows, t.conjuncts(premise))]
            parts += [equivalence(scope, simplifier, premise)]
        case _:
            parts += [equivalence(scope, simplifier, cast(Formula, p)) for p in t.children(formula)]
    return infer.tautology(goal, *parts)
