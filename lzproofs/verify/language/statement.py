"""A claim with everything that its `where` lines say."""

from dataclasses import dataclass

from lzproofs.verify.language.tree import Call, Expr, Formula, Node, Variable


@dataclass(frozen=True)
class Limit:
    """`variable -> target`. `side` is +1 from above, -1 from below, and 0 from within the domain.

    The target is an expression, `INFINITY` or `-INFINITY`. `declared` says whether a line gives
    the variable's type.
    """

    variable: str
    target: Expr
    side: int = 0
    declared: bool = False


@dataclass(frozen=True)
class Definition:
    """A recursive function. Its body may mention the statement's variables.

    Each recursive call lowers the parameter `decreasing` by at least 1, under a condition that
    bounds it below, so unfolding always ends: in a value, or in `UNDEFINED`.
    """

    name: str
    parameters: tuple[str, ...]
    body: Expr
    decreasing: int


@dataclass(frozen=True)
class Sequence:
    """An unknown function, defined wherever its indices are integers.

    Of its `arity` arguments, the last `reals` are no indices, and may be any real numbers.
    """

    name: str
    arity: int
    integer: bool = False
    reals: int = 0


@dataclass(frozen=True)
class Sort:
    """A declared type, such as `psd(d)`, with its arguments and the shape (d, d) that they give."""

    name: str
    arguments: tuple[Expr, ...] = ()
    shape: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class Hint:
    """Advice to the provers, which is checked and never assumed.

    `invariant`, `lemma` and `split` hold a formula, `induction` a variable, and `substitute` an
    equation whose left side is a new variable. `use` holds `Apply(lemma, terms)`, with the lemma's
    name and indices for each term in `names`, and in `source` the lemma if it is another claim.
    """

    kind: str
    content: Node
    names: tuple[tuple[str, tuple[str, ...]], ...] = ()
    source: "Statement | None" = None


@dataclass(frozen=True)
class Statement:
    """For all values of the variables and sequences that meet the hypotheses, `claim` holds.

    In `claim` and `hypotheses`, definitions that aren't recursive are written out, and only the
    primitive functions remain. The `written` fields keep them as they were typed, for display.
    `sorts` has the variables, sequences and definitions whose values are more than numbers.
    """

    claim: Formula
    variables: tuple[Variable, ...] = ()
    hypotheses: tuple[Formula, ...] = ()
    limit: Limit | None = None
    definitions: tuple[Definition, ...] = ()
    sequences: tuple[Sequence, ...] = ()
    hints: tuple[Hint, ...] = ()
    written: Formula | None = None
    written_hypotheses: tuple[Formula, ...] = ()
    written_definitions: tuple[tuple[Call, Expr], ...] = ()
    sorts: tuple[tuple[str, Sort], ...] = ()

    @property
    def integers(self) -> frozenset[str]:
        """The names of the variables that take whole values, and of such sequences with `()`."""
        variables = {variable.name for variable in self.variables if variable.integer}
        return frozenset(variables | {f"{each.name}()" for each in self.sequences if each.integer})
