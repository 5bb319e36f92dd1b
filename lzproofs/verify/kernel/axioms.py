"""The step that takes an instance of a textbook theorem, from the tables in `textbook/`.

A row is in the claim language. It is read classically, for all real values of its variables and all
partial functions f, g, h and F. `t in real` says that t has a value, and `t in int` that the value
is an integer. A row that is marked `elementary`, or has a derivative such as f', is about the
functions that `functions.derivative` accepts.
"""

import tomllib
from functools import cache
from pathlib import Path

from lzproofs.verify.kernel.functions import derivative
from lzproofs.verify.kernel.ring import cancel
from lzproofs.verify.kernel.terms import Lambda, instantiate
from lzproofs.verify.kernel.theorems import Sequent, require, step
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.grammar import Names
from lzproofs.verify.language.lemmas import LemmaReader

VARIABLES = tuple("abcdjkmnpqrsuvwxyz")
FUNCTIONS = "fghF"
MAX_ORDER = 5  # of a derivative


@cache
def rows(folder: Path) -> dict[str, dict]:
    texts = (each.read_text(encoding="utf-8") for each in sorted(folder.glob("*.toml")))
    return {name: row for text in texts for name, row in tomllib.loads(text).items()}


def table() -> dict[str, dict]:
    return rows(Path(__file__).with_name("textbook"))


@step
def axiom(name: str, functions: tuple[Lambda, ...]) -> Sequent:
    """A row of the table, with these functions, and with their derivatives for the primed ones."""
    require(name in table(), "there is no such axiom")
    formula = read(table()[name]["claim"])
    called = {each.name for each in t.walk(formula) if isinstance(each, t.Call)}
    elementary = table()[name].get("elementary") or any("'" in each for each in called)
    given = {each.name: each for each in functions}
    require(set(given) == {each.rstrip("'") for each in called}, "it has other functions")
    for function in list(given.values()) if elementary else ():
        require(len(function.parameters) == 1, "a derivative needs one parameter")
        (x,), body, primed = function.parameters, function.body, function.name
        for order in range(max(1, *(each.count("'") for each in called))):
            # A normal form agrees with the derivative near each point where that is defined.
            body, primed = derivative(cancel(body) if order else body, x), primed + "'"
            given[primed] = Lambda(primed, (x,), body)
    # The row's variables are marked, so that the functions' own cannot be taken for them.
    marked = {each: t.Var(f"?{each}") for each in t.free_variables(formula)}
    require(all("?" not in name for each in functions for name in each.free), "a name is marked")
    return [], instantiate(formula, marked, given.values())


@cache
def read(text: str) -> t.Formula:
    """A formula of the claim language, with sorts as formulas and with quantifiers anywhere."""
    names = (name + "'" * order for name in FUNCTIONS for order in range(MAX_ORDER + 1))
    reader = LemmaReader(" ".join(text.split()), Names(list(VARIABLES), dict.fromkeys(names, 1)))
    formula = reader.formula()
    reader.finish()
    return formula
