"""Text about random variables that has two readings, and so is refused."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from lzproofs.errors import InputError
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.definitions import Function, write_out
from lzproofs.verify.language.scoping import check_reach
from lzproofs.verify.language.statement import Statement
from lzproofs.verify.language.tree import Expr, Formula, Node
from lzproofs.verify.language.typed.chance import is_random
from lzproofs.verify.language.typed.random_reader import MOMENTS, event_of

if TYPE_CHECKING:
    from lzproofs.verify.language.typed.randomness import ChanceBuilder

RANDOM_RANGE = "ambiguous: the range of a 'for' is random, so write Pr[A for ...] == 1"


class Ambiguities:
    def __init__(self, builder: "ChanceBuilder") -> None:
        self.builder = builder

    def check(self, found: Statement, ranges: list[Formula]) -> None:
        """`found` is lowered, but nothing in it holds almost surely yet."""
        if any(map(self._varies, ranges)):
            raise InputError(RANDOM_RANGE)
        bodies = (body for _, body in found.written_definitions)
        written: list[Node] = [cast(Formula, found.written), *found.written_hypotheses, *bodies]
        for call in (x for each in written for x in t.walk(each) if isinstance(x, t.Call)):
            self._check_arguments(call)
        self._check_parameters(found, written)
        _check_connectives(found.claim, False)
        _check_connectives(t.And(found.hypotheses), True)

    def _varies(self, node: Node) -> bool:
        """Whether this written term or formula is random."""
        match node:
            case t.Apply(name, args) if name in MOMENTS:
                return not all(map(event_of, args[MOMENTS[name] :]))
            case t.Var(name) | t.Call(name) if name in self.builder.kinds:
                return isinstance(node, t.Call) or not self.builder.kinds[name][1]
            case t.Call(name) if name in self.builder.functions:
                return self._varies(write_out(node, self.builder.functions))
            case t.Call(name) if self.builder.signatures.get(name, [()])[-1]:
                return True
        return any(map(self._varies, t.children(node)))

    def _check_arguments(self, call: t.Call) -> None:
        """With `G(x) = Pr[X <= x]`, the random number G(X) is not Pr[X <= X].

        Writing a definition out puts its argument inside the mean. A recursion holds it fixed.
        """
        recursive = self.builder.recursive
        parameters, body = (self.builder.functions | recursive).get(call.name, ((), t.E))
        random = {x for x, arg in zip(parameters, call.args, strict=False) if self._varies(arg)}
        for mean in t.walk(body) if random else ():
            if isinstance(mean, t.Apply) and mean.name in MOMENTS:
                own = any(map(self._varies, mean.args[: MOMENTS[mean.name]]))
                if own != (call.name in recursive) and random & t.free_variables(mean):
                    doubt = f"the mean in {call.name} may or may not average its random argument"
                    raise InputError(f"ambiguous: {doubt}, so write that mean out")

    def _check_parameters(self, found: Statement, written: list[Node]) -> None:
        """With `X ~ Binomial(n, p)`, X seems to vary in a limit or a sum over n, and doesn't."""
        laws = dict(_laws(found.written_hypotheses))
        calls: dict[str, Expr] = {x: t.Call(x, ()) for x, (own, _) in laws.items() if not own}
        defined = self.builder.functions | self.builder.recursive
        named = {x: (own, t.substitute(body, calls)) for x, (own, body) in defined.items()} | laws
        for each in written:
            check_reach([], t.substitute(each, calls), named)
        moving = [found.limit.variable] if found.limit else []
        for name in laws:
            check_reach(moving, t.Call(name, ()), named)


def _laws(hypotheses: tuple[Formula, ...]) -> Iterator[tuple[str, Function]]:
    """Each variable or sequence that has a named law, with that as a function of its indices."""
    for node in t.walk(t.And(hypotheses)):
        match node:
            case t.Apply("follows", (t.Var(name) | t.Call(name) as member, law)):
                yield name, (tuple(each.name for each in getattr(member, "args", ())), law)


def _check_connectives(formula: Node, assumed: bool) -> None:
    """`not X == 0` may deny that X is almost surely 0, or say that it almost surely isn't."""
    if not isinstance(formula, Formula) or not is_random(formula):
        return
    parts = list(t.children(formula))
    match formula:
        case t.Not(t.ForAll(variables, t.Not() | t.Implies(_, t.Not()))) if any(
            each.integer for each in variables
        ):
            advice = "write Pr[A for some ...] == 1, or Pr[A] == 1 for some ..."
            raise InputError(f"ambiguous: the integer of 'for some' may be random, so {advice}")
        case t.Not(t.ForAll(_, t.Not(body))):
            parts = [body]
        case t.Not(t.ForAll(_, t.Implies(bounds, t.Not(body)))) if not is_random(bounds):
            parts = [body]
        case t.Not():
            advice = "write Pr[A] == 0 if A never holds, or Pr[A] < 1 if it may fail"
            raise InputError(f"ambiguous: a random formula is denied, so {advice}")
        case t.ForAll(variables, t.Implies(bounds)) if variables[0].integer and is_random(bounds):
            raise InputError(RANDOM_RANGE)
        case t.Implies(premise, conclusion):
            _check_connectives(premise, False)
            parts = [conclusion]
        case t.Or(options):
            random = [*filter(is_random, options)]
            plain = all(isinstance(x, t.Compare) for each in random for x in t.conjuncts(each))
            if not (plain and (assumed or len({*map(_subject, random)}) == 1)):
                advice = "write Pr[A or B] == 1, or Pr[A] == 1 or Pr[B] == 1"
                raise InputError(f"ambiguous: 'or' joins random formulas, so {advice}")
    for part in parts:
        _check_connectives(part, assumed)


def _subject(option: Formula) -> Node:
    """The options of `X in {0, 1}` have one subject, and one reading."""
    return option.left if isinstance(option, t.Compare) and option.relation == "==" else option
