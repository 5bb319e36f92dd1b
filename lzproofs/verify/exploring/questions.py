"""The questions, as the calls that answer them, and what each needs of a claim's text."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from lzproofs.errors import InputError
from lzproofs.files.numbers import whole_number
from lzproofs.verify.checking import check
from lzproofs.verify.claims import Claim, as_tuple
from lzproofs.verify.language import Statement
from lzproofs.verify.language import tree as t
from lzproofs.verify.methods.base import Budget
from lzproofs.verify.methods.formula import FilePath, Formula, import_pipeline
from lzproofs.verify.result import Result

MAX_TERMS = 6
AS_A_CLAIM = " = O(1)"


def asymptotics(
    expression: str,
    where: str | Iterable[str] = (),
    *,
    terms: int | str = 2,
    timeout: float | str | None = None,
    certificates: FilePath | None = None,
) -> Result:
    """How fast an expression grows: its leading terms, with a proof that the rest is smaller.

    `where` has a line such as `T -> oo`. The answer is `details["expansion"]["value"]`.
    """
    count = whole_number(terms, "terms", 1, MAX_TERMS)
    if not any(sign in line for line in as_tuple(where) for sign in ("->", "→", r"\to")):
        raise InputError('say which variable grows, with a where line such as "T -> oo"')
    made = partial(_Expansion, expression + AS_A_CLAIM, as_tuple(where), terms=count)
    if not isinstance(made().statement.claim, t.Order):
        raise InputError("expected one expression, such as sum(1/t, t, 1, T), and not a formula")
    asked = Claim("asymptotics", made, warm_up=import_pipeline)
    return check(asked, timeout=timeout, certificates=certificates)[asked.id]


@dataclass
class _Expansion(Formula):
    terms: int = 2

    def outcome(self, budget: Budget) -> Result:
        """It is the answer that is shown as it was read."""
        from lzproofs.verify.exploring.claim_text import ClaimText
        from lzproofs.verify.formula.restatement import restated

        result = super().outcome(budget)
        answer = result.certificate and ClaimText(result.certificate["claim"], tuple(self.where))
        return replace(result, reading=restated(answer.statement) if answer else {})

    def run(self, budget: Budget) -> Result:
        from lzproofs.verify.exploring.asymptotics import expansion

        expression = self.text.rpartition("=")[0].rstrip("= ")
        return expansion(expression, tuple(self.where), self.terms, budget.seconds_left)


def with_named_constant(statement: Statement, name: str) -> str | None:
    """The claim with this name for the constant of its `<~`, if it has one."""
    from lzproofs.verify.language.typed.showing import typed_text

    def named(node: t.Node) -> t.Node:
        if isinstance(node, t.Order) and node.kind == "lesssim":
            return t.compare(node.left, "<=", t.Var(name) * node.right)
        return t.rebuild(node, named)

    written = statement.written or statement.claim
    return None if named(written) == written else typed_text(named(written))
