"""A first pass over the `where` lines, which finds each line's kind and the names that it makes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from lzproofs.verify.language import clauses
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.definitions import Function, join
from lzproofs.verify.language.grammar import SYNONYMS, Names, Reader
from lzproofs.verify.language.statement import Sequence
from lzproofs.verify.language.tokens import KEYWORDS, tokenize
from lzproofs.verify.language.tree import Formula

DERIVED = (
    "log2(x) = log(x)/log(2)",
    "log10(x) = log(x)/log(10)",
    "log1p(x) = log(1 + x)",
    "expm1(x) = exp(x) - 1",
    "sinh(x) = (exp(x) - exp(-x))/2",
    "cosh(x) = (exp(x) + exp(-x))/2",
    "tanh(x) = (exp(2*x) - 1)/(exp(2*x) + 1)",
    "asinh(x) = log(x + sqrt(x^2 + 1))",
    "acosh(x) = log(x + sqrt(x^2 - 1))",
    "atanh(x) = log((1 + x)/(1 - x))/2",
    "tan(x) = sin(x)/cos(x)",
    "asin(x) = 2*atan(x/(1 + sqrt(1 - x^2)))",
    "acos(x) = pi/2 - 2*atan(x/(1 + sqrt(1 - x^2)))",
    "cbrt(x) = x^(1/3) if x >= 0 else -(-x)^(1/3)",
    "root(x, n) = x^(1/n) if x >= 0 else -(-x)^(1/n) if n == 2*floor(n/2) + 1 else x^(1/n)",
    "pow(x, y) = x^y",
    "sign(x) = 1 if x > 0 else -1 if x < 0 else 0",
    "mod(x, y) = x - y*floor(x/y)",
)
BUILT_IN = (*t.FUNCTIONS, *(x.partition("(")[0] for x in DERIVED), *SYNONYMS)


@cache
def derived_functions() -> dict[str, Function]:
    """The functions that are defined from the primitive ones."""
    readers = {line.partition("(")[0]: Reader(line, Names()) for line in DERIVED}
    return {name: join(name, [clauses.clause(reader)], set()) for name, reader in readers.items()}


class Declarations:
    """The names that some lines declare and define, and the other lines, sorted by kind."""

    grammar = Reader
    hints: tuple[str, ...] = ("invariant", "induction", "lemma", "substitute", "split")

    def __init__(self, claim: str, lines: list[str]) -> None:
        self.scope = Names([], {name: len(each[0]) for name, each in derived_functions().items()})
        self.variables: dict[str, t.Variable] = {}
        self.sequences: dict[str, Sequence] = {}
        self.equations: dict[str, list[str]] = {}  # by the name that they define
        self.lines: dict[str, list[str]] = defaultdict(list)
        self.functions = dict(derived_functions())
        self.declarations = [line for line in lines if self._declare(line)]
        self.declared, self.scope.variables = set(self.variables), list(self.variables)
        self.scope.reals = {name for name, each in self.variables.items() if not each.integer}
        for reader in (self.grammar(line, self.scope) for line in lines):
            if reader.peek(1).text == "->":
                self.lines["limit"].append(reader.line)
                name = reader.resolved(reader.name())
                self.variables.setdefault(name, t.Variable(name))
                self.scope.variables = list(self.variables)
        for line in lines:
            if line not in self.declarations + self.lines["limit"]:
                self.lines[self._classify(line)].append(line)
        for name, equations in self.equations.items():
            self._define(name, equations)
        uses = Counter(w for line in (claim, *lines) for w in {x.text for x in tokenize(line)})
        self.scope.shared = {name for name in self.variables if uses[name] > 2} | {*self.equations}

    def _declare(self, line: str) -> bool:
        reader = self.grammar(line, self.scope)
        mark = reader.find(":", "in")
        after = reader.tokens[min(mark + 1, len(reader.tokens) - 1)].text.lower()
        if reader.find("for", "forall") < mark or reader.tokens[mark].kind == "end":
            return False
        typed = after in (*clauses.TYPES, *clauses.SIGNS)
        if not typed and reader.next.text in self.hints:
            return False
        if not (typed or after in reader.sorts) and reader.tokens[mark].text == "in":
            return False
        heads = self._heads(reader)
        integer = reader.next.text not in reader.sorts and clauses.number_type(reader)[0]
        for name, indices in heads:
            if name in self.variables or name in self.sequences:
                raise reader.error(f"{name} is declared twice", reader.tokens[0])
            if indices:
                self.sequences[name] = Sequence(name, len(indices), integer)
                self.scope.functions[name] = len(indices)
                self.scope.indices[name] = set(range(len(indices)))
                self.functions.pop(name, None)
            else:
                self.variables[name] = t.Variable(name, integer)
        return True

    def _heads(self, reader: Reader) -> list[clauses.Head]:
        heads = clauses.heads(reader)
        reader.expect(":", "in")
        return heads

    def _classify(self, line: str) -> str:
        reader = self.grammar(line, self.scope)
        texts, sign = [token.text for token in reader.tokens], reader.find("==", ":=")
        if texts[0] in self.hints and texts[1] == ":":
            return "hint"
        if reader.next.kind != "name" or texts[0] in KEYWORDS or texts[sign] == "":
            return "hypothesis"
        name = reader.resolved(reader.name())
        name = texts[0] if name in texts else name  # as in ℓ = 2*l
        known = name in (*BUILT_IN, "sum", "prod", *self.variables, *self.sequences)
        if texts[sign] == ":=" and known:
            raise reader.error(f"{name} already has a meaning", reader.tokens[0])
        head = [position for position in reader.level() if position < sign]
        if known or (head and (head != [1] or texts[1] not in ("(", "["))):
            return "hypothesis"
        if texts[sign] != ":=":
            stem, _, index = name.partition("_")
            sequence = reader.resolved(stem or name) in self.sequences
            indexed = not re.fullmatch("[a-zA-Z]{2,}", index) or index in self.variables
            if index and (indexed or "for" in texts) and sequence:  # p_1 = 0
                return "hypothesis"
            mean = name in ("E", "Var") and texts[1] == "[" and texts[2] in self.scope.reals
            if mean or (name.lower() in BUILT_IN and head and texts[2] in self.variables):  # Abs(x)
                if equation_sign(reader) == "=":
                    raise reader.error(f"ambiguous: define {name} with :=, and assume with ==")
                return "hypothesis"
            if not head and set(name) <= self.variables.keys():
                advice = f"write {'*'.join(name)} for a product, or := to define {name}"
                raise reader.error(f"ambiguous: {advice}", reader.tokens[0])
        self.scope.functions.setdefault(name, 0)
        self.equations.setdefault(name, []).append(line)
        return "equation"

    def _define(self, name: str, lines: list[str]) -> None:
        """Beside a whole definition written with = or :=, a line with == is a hypothesis."""
        readers = [self.grammar(line, self.scope) for line in lines]
        general = ends = False
        for reader in (own := [each for each in readers if equation_sign(each) != "=="]):
            head, body = reader.tokens[1 : (sign := reader.find("==", ":="))], reader.tokens[sign:]
            general |= not head or any(token.kind == "name" for token in head)
            ends |= all(x.text != name for x in body) or any(x.text == "else" for x in body)
        own = own if general and ends else readers
        self.lines["hypothesis"] += [each.line for each in readers if each not in own]
        self.equations[name], self.scope.indices[name] = [each.line for each in own], set()
        for reader in own:
            reader.name()
            arity = len(patterns := clauses.patterns(reader))
            if reader is not own[0] and self.scope.functions[name] != arity:
                raise reader.error(f"{name} has {self.scope.functions[name]} argument(s) elsewhere")
            self.scope.functions[name] = arity
            self.scope.indices[name] |= {at for at, each in enumerate(patterns) if all(each)}

    def _readers(self, lines: list[str]) -> Iterable[Reader]:
        for line in lines:
            yield (reader := self.grammar(line, self.scope))
            reader.finish()

    def _bounds(self, reader: Reader) -> list[Formula]:
        """What a declaration says of each of its names."""
        heads, (_, kind) = self._heads(reader), clauses.number_type(reader)
        every = {
            index: t.Variable(index, integer=position in self.scope.indices[name])
            for name, indices in heads
            for position, index in enumerate(indices)
        }
        start, declared, found = reader.position, reader.variables, []
        for name, indices in heads:
            reader.position = start
            reader.variables = [*declared, *indices]
            member = t.Call(name, tuple(map(t.Var, indices))) if indices else t.Var(name)
            bound, facts = [every[each] for each in indices], clauses.bounds(reader, member, kind)
            found += [clauses.for_all(bound, [], each) for each in facts]
        if reader.tokens[reader.find(":")].text and reader.next.text in (",", "and"):
            raise reader.error("put ; between two declarations")
        if reader.separator() or reader.accept("with"):
            reader.variables = [*declared, *every]
            found.append(clauses.for_all([*every.values()], [], reader.formula()))
        return found


def equation_sign(reader: Reader) -> str:
    """An equation's `=`, `==` or `:=`, as it was typed."""
    token = reader.tokens[reader.find("==", ":=")]
    return token.text if token.text == ":=" else reader.typed(token)
