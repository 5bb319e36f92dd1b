"""The regret of exponential weights, however the weights, the losses and the rate are written.

A sum over rounds of `dot(w(t), l(t))` is bounded through the mix loss: one lemma compares that with
an expert's loss, and another compares the learner's loss with it.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import cast

from lzproofs.verify.kernel.functions import ONE
from lzproofs.verify.kernel.ring import product
from lzproofs.verify.kernel.terms import Lambda
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr
from lzproofs.verify.provers.structured.citations import citable
from lzproofs.verify.provers.structured.entry_bounds import INDEX, intervals, vector_of
from lzproofs.verify.provers.structured.knowledge import FAR, Knowledge
from lzproofs.verify.provers.structured.leads import Lead
from lzproofs.verify.provers.structured.matching import Binding, matches, split
from lzproofs.verify.provers.structured.normal_forms import (
    as_term,
    head,
    heads,
    monomials,
    normal,
    outermost,
    root,
)
from lzproofs.verify.provers.structured.question import Question
from lzproofs.verify.provers.structured.sums import is_finite_sum
from lzproofs.verify.theories.polynomials import nest, operands
from lzproofs.verify.theories.unfolding import unguarded

ROUND = t.Var("§t")
EXPONENTIAL = frozenset({"exp", "softmax"})


@dataclass(frozen=True)
class Game:
    """The weight and the loss are terms in `ROUND` and `INDEX`. A gain is a negative loss."""

    rounds: Expr
    experts: Expr
    weight: Expr
    loss: Expr
    rate: Expr

    def vector(self, entry: Expr) -> Expr:
        return vector_of(entry, self.experts)

    def sequence(self, name: str, entry: Expr) -> Binding:
        return _of_the_round(name, self.vector(entry))

    @property
    def binding(self) -> Binding:
        sizes = {"n": self.experts, "T": self.rounds, "eta": self.rate}
        return {**sizes, **self.sequence("w", self.weight), **self.sequence("l", self.loss)}


def regrets(question: Question, _: list[Expr]) -> Iterator[Lead]:
    if question.generation != 1 or "regret" in question.known.tried:
        return
    for term in outermost(question.normal(question.goal)):
        for game in _games(question.known, term):
            if ROUND in t.walk(game.rate):
                yield from _with_a_falling_rate(question, game)
                continue
            for name, more in _comparators(question, game):
                mixed = _instance(name, {**game.binding, **more})
                bound = {**game.binding, "M": cast(t.Compare, mixed.formula).right}
                for lemma, ends in _bounds(question, game):
                    regret = _instance(lemma, {**bound, **ends})
                    yield Lead(regret.formula, partial(_regret, game, mixed, regret))


def _with_a_falling_rate(question: Question, game: Game) -> Iterator[Lead]:
    for a, b in intervals(question, game.loss, ROUND.name):
        binding = {**game.binding, **_of_the_round("eta", game.rate), "a": a, "b": b}
        binding["c"] = normal(t.substitute(game.rate, {ROUND.name: ONE}))
        lead = _instance("hedge-anytime" if _calls(game.rate) else "hedge-root-rate", binding)
        yield Lead(lead.formula, partial(_deeply, lead))


def _deeply(lead: Lead, known: Knowledge, _: int) -> Theorem:
    return lead.prove(known, FAR)


def _instance(name: str, binding: Binding) -> Lead:
    row = citable(name)
    return row.at({key: value for key, value in binding.items() if key in row.unknowns})


def _of_the_round(name: str, body: Expr) -> Binding:
    index = t.fresh_name("t", t.free_variables(body))
    return {f"{name}()": Lambda(name, (index,), t.substitute(body, {ROUND.name: t.Var(index)}))}


def _factors(term: Expr) -> Iterator[tuple[Expr, Expr, list[Expr]]]:
    """A double sum as one over some rounds and some experts, with the factors of its term."""
    spans, body = nest(term, frozenset()) if is_finite_sum(term) else ([], term)
    if len(spans) >= 2 and all(low == ONE for _, low, _ in spans):
        for (s, _, rounds), (i, _, experts) in (spans, spans[::-1]) if len(spans) == 2 else ():
            yield rounds, experts, list(operands(t.substitute(body, {s: ROUND, i: INDEX}), "*"))


def _games(known: Knowledge, term: Expr) -> Iterator[Game]:
    for rounds, experts, factors in _factors(term):
        weights = [each for each in factors if _coefficient(known, each)]
        losses = [each for each in factors if each not in weights]
        if weights and len(losses) == 1 and head(losses[0]) != "^" and _is_by_round(losses[0]):
            sign, rate = cast(tuple, _coefficient(known, weights[0]))
            loss = losses[0] if sign < 0 else -losses[0]
            yield Game(rounds, experts, product(weights), loss, rate)


def _is_by_round(loss: Expr) -> bool:
    """Whether the round comes before the expert, as in `l(t)[i]` or `l(t, i)`."""
    order = (x for x in t.walk(loss) if x in (ROUND, INDEX))
    return list(dict.fromkeys(order)) == [ROUND, INDEX]


def _meanings(known: Knowledge, term: Expr, seen: frozenset[str] = frozenset()) -> Iterator[Expr]:
    """The term, and the definitions and equations of the sequences in it."""
    yield term
    for name in dict.fromkeys(x.name for x in t.walk(term) if isinstance(x, t.Call)):
        call = next(x for x in t.walk(term) if isinstance(x, t.Call) and x.name == name)
        if name in seen:
            continue
        if name in known.run.functions:
            yield from _meanings(known, known.run.functions[name](*call.args), seen | {name})
        for fact in (each.conclusion for each in known.clauses):
            if isinstance(fact, t.Compare) and fact.relation == "==" and _calls(fact.left, name):
                yield fact.right


def _calls(node: t.Node, *names: str) -> bool:
    return any(isinstance(x, t.Call) and (not names or x.name in names) for x in t.walk(node))


def _is_a_rate(factor: Expr) -> bool:
    """A sequence of numbers that is the same for all the experts."""
    return isinstance(factor, t.Call) and factor.args[:1] == (ROUND,) and len(factor.args) == 1


def _coefficient(known: Knowledge, weight: Expr) -> tuple[int, Expr] | None:
    """The sign and the size of the constant that multiplies the losses in the weight's exponent."""
    for each in (x for meaning in _meanings(known, weight) for x in t.walk(meaning)):
        if isinstance(each, t.Op | t.Apply) and each.name in EXPONENTIAL:
            exponent = each.args[0]
            exponent = exponent if each.name == "exp" else t.Apply("entry", (exponent, INDEX))
            for c, factors in monomials(normal(unguarded(exponent))):
                fixed = [x for x in factors if not _calls(x) or _is_a_rate(x)]
                if fixed != factors and not any(head(x) == "log" and _calls(x) for x in factors):
                    return (1 if c > 0 else -1), as_term(abs(c), fixed)
    return None


def _comparators(question: Question, game: Game) -> Iterator[tuple[str, Binding]]:
    """The lemmas that bound the mix loss by the experts, and the priors, that the goal has."""
    terms = [each for each, born in question.terms.items() if not born]
    loss = game.loss.args[0] if head(game.loss) == "neg" else game.loss  # type: ignore[attr-defined]
    if "max" in heads(question.normal(question.goal)):
        yield "mix-loss-of-best", {}
    for term in dict.fromkeys(map(question.normal, filter(is_finite_sum, terms))):
        total = t.Big("sum", loss, ROUND.name, ONE, game.rounds)
        for found in matches(total, term, {INDEX.name}, {}):
            k = cast(Expr, found[INDEX.name])
            yield "mix-loss-of-expert-uniform", {"k": k}
            for each in question.by_head.get("entry", ()):
                if isinstance(each, t.Apply) and each.args[1] == k and not _calls(each):
                    yield "mix-loss-of-expert", {"k": k, "p": each.args[0]}
        for _, _, factors in _factors(term):
            others = [each for each in factors if each != loss]
            if loss in factors and others and ROUND not in t.walk(product(others)):
                u = game.vector(product(others))
                yield "mix-loss-of-mixture-uniform", {"u": u}
                for each in question.by_head.get("KL", ()):
                    yield "mix-loss-of-mixture", {"u": u, "p": cast(t.Apply, each).args[1]}


def _bounds(question: Question, game: Game) -> Iterator[tuple[str, Binding]]:
    """The lemmas that bound the learner's loss, by what else the goal has."""
    goal = question.normal(question.goal)
    losses, size = game.vector(game.loss), game.experts
    ranges = list(intervals(question, game.loss, ROUND.name))
    if any("max" in heads(each) for each in outermost(goal) if is_finite_sum(each)):
        largest, most, least = (
            t.Apply(name, (losses, size)) for name in ("norm_oo", "max_entry", "min_entry")
        )
        ranges += [(-largest, largest), (least, most)]
    for low, high in ranges:
        yield "hedge-regret", {**_of_the_round("a", low), **_of_the_round("b", high)}
    if any(head(x) == "^" for term in outermost(goal) for *_, each in _factors(term) for x in each):
        yield from (("hedge-second-order", {}), ("hedge-second-order-signed", {}))
    else:
        yield "hedge-small-gain" if head(game.loss) == "neg" else "hedge-small-loss", {}


def _regret(game: Game, mixed: Lead, regret: Lead, known: Knowledge, _: int) -> Theorem:
    known = known.but(tried=known.tried | {"regret"})
    for lead in _updates(known, game):
        known = known.knowing(known.recall(lead.formula) or lead.prove(known, FAR))
        known.run.remember(known.leads[-1].prove(known, FAR))
    return regret.prove(known.knowing(mixed.prove(known, FAR)), FAR)


def _updates(known: Knowledge, game: Game) -> Iterator[Lead]:
    """That weights which are written as shares of a total are updated as the lemmas assume."""
    with suppress(Refused):
        for _, factors in monomials(written_out(known, game.weight)):
            share = product(each for each in factors if INDEX in t.walk(each))
            if isinstance(share, t.Op) and share.name == "exp":
                scores = game.sequence("z", share.args[0])
                yield _instance("weights-from-scores", {**game.binding, **scores})
            elif share != game.weight:
                masses = game.sequence("W", share)
                yield _instance("weights-in-proportion", {**game.binding, **masses})


def written_out(known: Knowledge, weight: Expr) -> Expr:
    """By its definition or its equation, unless that is a recursion."""
    call = weight.args[0] if isinstance(weight, t.Apply) and weight.name == "entry" else weight
    if isinstance(call, t.Call) and (function := known.run.functions.get(call.name)):
        if not _calls(function.body, call.name):
            body = unguarded(function(*call.args))
            weight = body if call == weight else t.Apply("entry", (body, INDEX))
    elif isinstance(call, t.Call | t.Var):
        for clause in known.clauses:
            match clause.conclusion:
                case t.Compare("==", left, right) if root(left) == call.name and not _calls(
                    right, call.name
                ):
                    for found in matches(left, weight, clause.names, {}):
                        weight = unguarded(t.substitute(right, split(found)[0]))
    return normal(weight, ("softmax",))
