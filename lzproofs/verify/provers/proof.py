"""Proofs, as lists of steps that people can read and solvers can recheck."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from lzproofs.verify import language as t
from lzproofs.verify.language import Node, Num, Op

if TYPE_CHECKING:
    from lzproofs.verify.provers.search import Tree


@dataclass(frozen=True)
class Step:
    """A goal and why it holds. The steps that follow, one level deeper, prove its subgoals.

    `latex` is text with inline mathematics. Each of `queries` is an unsatisfiable SMT-LIB script.
    """

    depth: int
    rule: str
    text: str
    latex: str
    queries: tuple[str, ...] = ()


@dataclass(frozen=True)
class Proof:
    steps: tuple[Step, ...]

    @property
    def queries(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(query for step in self.steps for query in step.queries))

    def text(self) -> str:
        return "\n".join(f"{'  ' * step.depth}- {step.text}" for step in self.steps)

    def latex(self) -> str:
        items = (rf"\item \hspace*{{{step.depth}em}}{step.latex}" for step in self.steps)
        return "\n".join([r"\begin{enumerate}", *items, r"\end{enumerate}"])


@dataclass(frozen=True)
class Attempt:
    """A proof, or the subgoal left open. `candidates` are solver models, not yet confirmed.

    `exhausted` says that no proof was found because none was left to try, and not for want of time.
    """

    proof: Proof | None
    open_goal: str | None = None
    candidates: tuple[dict[str, Fraction], ...] = ()
    tree: "Tree | None" = None
    exhausted: bool = False


def tidied(node: Node) -> Node:
    """An equal tree for display, without the factors of 1 and stray signs that rules leave."""
    match node := t.rebuild(node, tidied):
        case Op("*", (Num(1), u)) | Op("*" | "/" | "^", (u, Num(1))):
            return u
        case Op("+", (Num(0), u)) | Op("+" | "-", (u, Num(0))) | Op("neg", (Op("neg", (u,)),)):
            return u
        case Op("*", (Num(-1), u)):
            return tidied(-u)
        case Op("neg", (Num(value),)):
            return Num(-value)
        case Op("neg", (Op("-", (u, v)),)) if not (isinstance(u, Op) and u.name in ("+", "-")):
            return v - u
        case Op("+" | "-" as sign, (u, Op("neg", (v,)))):
            return u - v if sign == "+" else u + v
        case t.Compare(relation, Op("neg", (u,)), Num(0) as zero):
            return t.Compare(t.MIRRORED[relation], u, zero)
    return node
