"""The user's hints. Each becomes a subgoal or a case split, so none is ever assumed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lzproofs.verify import language as t
from lzproofs.verify.kernel import logic
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.theorems import Theorem
from lzproofs.verify.language import Formula, compare
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.links import Link, scope_of
from lzproofs.verify.provers.derivation.scope import Scope
from lzproofs.verify.provers.goal import Goal, Reduction, defined
from lzproofs.verify.provers.rules.splitting import split
from lzproofs.verify.provers.rules.substitution import eliminations
from lzproofs.verify.provers.symbolic.domain import conditions


def with_hints(goal: Goal, hints: tuple[t.Hint, ...]) -> Iterator[Reduction]:
    """Lemmas and invariants are proved in order, and each may use those before it."""
    subgoals: list[Goal] = []
    root, proof = goal, Hinted()
    for hint in hints:
        if hint.kind in ("lemma", "invariant") and isinstance(hint.content, Formula):
            needs, general = defined(goal, hint.content), _for_other_indices(root, hint.content)
            subgoals += [*needs, goal.showing(hint.content)]
            proof.steps.append((needs, subgoals[-1], general))
            goal = goal.given(hint.content, *general)
    remaining = [goal]
    for hint in hints:
        if hint.kind == "split" and isinstance(hint.content, Formula):
            subgoals += [each for part in remaining for each in defined(part, hint.content)]
            remaining = [each for part in remaining for each in split(part, hint.content).subgoals]
    for hint in hints:
        if hint.kind == "substitute" and isinstance(hint.content, t.Compare):
            remaining = [_substituted(part, hint.content, subgoals) for part in remaining]
    if hints:
        yield Reduction("by the hints", (), (*subgoals, *remaining), cost=0, proof=proof)


@dataclass
class Hinted:
    """The evidence for hints. A step is a lemma's side conditions, goal and general form."""

    steps: list[tuple[tuple[Goal, ...], Goal, list[Formula]]] = field(default_factory=list)
    found: list[Theorem] = field(default_factory=list)

    def __call__(self, link: Link) -> Theorem:
        scope = link.scope.knowing(*self.lemmas(link))
        done = {each for needs, goal, _ in self.steps for each in (*needs, goal)}
        rest = link.subgoals(scope, [each for each in link.proofs if each not in done])
        return scope.show(link.claim, *rest)

    def lemmas(self, link: Link) -> list[Theorem]:
        scope = scope_of(link.goal.showing(t.TRUE))
        for needs, goal, general in () if self.found else self.steps:
            inner = scope.knowing(*self.found, tell=True)
            theorem = inner.knowing(*link.subgoals(inner, needs)).use(link.proofs[goal])
            self.found += [theorem, *(_generalised(scope, theorem, each) for each in general)]
        return self.found


def _generalised(scope: Scope, theorem: Theorem, formula: Formula) -> Theorem:
    assert isinstance(formula, t.ForAll)
    names, sorts = (
        {v.name for v in formula.variables},
        {whole(t.Var(v.name)) for v in formula.variables},
    )
    own = (each for each in theorem.assumptions - sorts if t.free_variables(each) & names)
    every = logic.generalise(infer.given(theorem, infer.ordered(own)), formula.variables)

    def prove(inner: Scope, body: Formula) -> Theorem:
        instance = inner.instance(every, *(t.Var(each.name) for each in inner.fixed))
        return instance if instance.conclusion == body else inner.detach(instance)

    return scope.for_all(formula, prove)


def _for_other_indices(goal: Goal, proved: Formula) -> list[Formula]:
    """What was proved for arbitrary values of the indices holds for neighbouring ones too."""
    calls = [node for node in t.walk(proved) if isinstance(node, t.Call)]
    names = frozenset().union(*map(t.free_variables, calls)) & t.free_variables(proved)
    names &= goal.facts.integers
    if not names or isinstance(proved, t.ForAll):
        return []
    premises = [
        premise
        for each in goal.hypotheses
        if t.free_variables(each) & names
        for premise in (*conditions(each, goal.facts.integers), each)
    ]
    variables = tuple(t.Variable(name, integer=True) for name in sorted(names))
    return [t.ForAll(variables, t.Implies(t.all_of(premises), proved))]


def _substituted(goal: Goal, equation: t.Compare, subgoals: list[Goal]) -> Goal:
    """Name an expression, and eliminate a variable that the equation can be solved for."""
    name = goal.fresh(t.to_text(equation.left))
    subgoals += defined(goal, equation.right)
    named = goal.given(compare(t.Var(name), "==", equation.right))
    return next(eliminations(goal, name, equation.right), named)
