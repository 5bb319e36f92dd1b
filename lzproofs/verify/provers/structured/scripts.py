"""The language in which a proof is written out. docs/proofs.md describes it.

A proof is a list of lines, and the lines that are indented beneath one belong to it. Whatever is
left of the goal when the lines run out is shown by the search.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, cast

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time
from lzproofs.verify.kernel.functions import whole
from lzproofs.verify.kernel.solver import deduce
from lzproofs.verify.kernel.terms import Lambda, exists, for_all, has_value, implies, instantiate
from lzproofs.verify.kernel.theorems import Refused, Theorem
from lzproofs.verify.language import tree as t
from lzproofs.verify.language.tree import Expr, Formula, N
from lzproofs.verify.language.typed.notation import Notation
from lzproofs.verify.library import lemma
from lzproofs.verify.provers.derivation import inference as infer
from lzproofs.verify.provers.derivation.inference import tautology
from lzproofs.verify.provers.structured import citations
from lzproofs.verify.provers.structured.inducting import induct
from lzproofs.verify.provers.structured.knowledge import FAR, Knowledge, Run, is_existential
from lzproofs.verify.provers.structured.leads import meaning_of
from lzproofs.verify.provers.structured.tracing import shown
from lzproofs.verify.theories.unfolding import unfold

LINE_SECONDS = 8.0
COMMANDS = [
    "let",
    "have",
    "use",
    "fix",
    "suppose",
    "suffices",
    "obtain",
    "take",
    "cases",
    "induction",
    "unfold",
    "consider",
    "only",
    "combine",
    "tactic",
]
FACTS = ("let", "have", "use")


class LineFailed(Exception):
    """It names the line of the proof."""


@dataclass(frozen=True)
class ScriptLine:
    word: str
    rest: str
    block: tuple["ScriptLine", ...]

    def __str__(self) -> str:
        return f"{self.word} {self.rest}"


def read_script(text: str) -> tuple[ScriptLine, ...]:
    def block(lines: list[str]) -> tuple[ScriptLine, ...]:
        margin = min((len(x) - len(x.lstrip()) for x in lines), default=0)
        starts = [k for k, x in enumerate(lines) if not x[margin].isspace()]
        return tuple(
            ScriptLine(*lines[a].strip().partition(" ")[::2], block(lines[a + 1 : b]))
            for a, b in zip(starts, [*starts[1:], len(lines)], strict=False)
        )

    return block([x for x in text.splitlines() if x.strip() and not x.lstrip().startswith("#")])


@dataclass(frozen=True)
class Script:
    """The names in reach, and what each stands for if that is not itself."""

    notation: Notation
    values: Mapping[str, Expr] = field(default_factory=dict)
    watched: str = ""  # the search is traced at the lines that contain this
    lemmas: Mapping[str, citations.Citable] = field(default_factory=dict)  # the user's own
    remark: Callable[[str], None] | None = None  # is told of slow lines

    def lemma(self, run: Run, claim: Formula, text: str) -> Theorem:
        """That the claim follows from the notation's hypotheses."""
        hypotheses = self.notation.hypotheses
        known = Knowledge(run).but(fixed=self.notation.variables).given(*hypotheses)
        theorem = self.prove(known, claim, read_script(text))
        parts = t.conjuncts(t.And(hypotheses))
        return tautology(implies(hypotheses, claim), infer.given(theorem, parts))

    def opening(
        self, known: Knowledge, lines: tuple[ScriptLine, ...]
    ) -> tuple["Script", Knowledge, tuple[ScriptLine, ...]]:
        """After the first lines, which only add to what is known; and the lines that remain."""
        if not lines or lines[0].word not in FACTS:
            return self, known, lines
        try:
            command = getattr(self, f"_{lines[0].word}")
            script, there = command(known, t.TRUE, lines[0], lambda *after: after)
        except (Refused, InputError) as cause:
            raise LineFailed(f"at `{lines[0]}`: {cause}") from None
        return script.opening(there, lines[1:])

    def resolved(self, node: N) -> N:
        return t.substitute(node, self.values)

    def formula(self, text: str) -> Formula:
        return self.resolved(self.notation.formula(text))

    def terms(self, text: str) -> list[Expr]:
        return [self.resolved(self.notation.term(each)[0]) for each in text.split(";")]

    def declaring(self, text: str) -> tuple["Script", list[t.Variable], list[Formula]]:
        """With further `where` lines: the new variables, and what is said of them."""
        more = self.notation.extended(text.split(";"))
        variables = [each for each in more.variables if each not in self.notation.variables]
        sorts = [whole(t.Var(each.name)) for each in variables if each.integer]
        new = [x for x in more.hypotheses[len(self.notation.hypotheses) :] if x not in sorts]
        return replace(self, notation=more), variables, new

    def naming(self, names: list[str], variables: tuple[t.Variable, ...]) -> "Script":
        more = {name: t.Var(each.name) for name, each in zip(names, variables, strict=True)}
        return replace(self, values={**self.values, **more})

    def prove(
        self, known: Knowledge, goal: Formula, lines: tuple[ScriptLine, ...], at: object = "the end"
    ) -> Theorem:
        line = lines[0] if lines else at
        try:
            if not lines:
                return self._timed(known, str(at), lambda: known.search(goal))
            if lines[0].word not in COMMANDS:
                raise Refused("there is no such command")
            command = getattr(self, f"_{lines[0].word}")
            return command(
                known,
                goal,
                lines[0],
                lambda script, there, x=goal: script.prove(there, x, lines[1:], at),
            )
        except (Refused, InputError) as cause:
            left = "" if lines else f"\n  goal: {shown(goal)}"
            raise LineFailed(f"at `{line}`: {cause}{left}") from None

    def _timed(self, known: Knowledge, line: str, search: "Callable[[], Theorem]") -> Theorem:
        start, known.run.trace = cpu_time(), bool(self.watched) and self.watched in line
        with known.run.within(LINE_SECONDS):
            theorem = search()
        if (seconds := cpu_time() - start) > 2 and self.remark:
            self.remark(f"  slow, {seconds:.1f} s: {line}")
        return theorem

    def _let(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        return rest(replace(self, notation=self.notation.extended([line.rest])), known)

    def _have(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        text, _, declared = line.rest.partition(" given ")
        if declared:
            inner, variables, premises = self.declaring(declared)
            formula = self.resolved(
                for_all(variables, implies(premises, inner.notation.formula(text)))
            )
            names = [each.name for each in variables]
        else:
            inner, formula, names = self, self.formula(text), []
            raw = self.notation.formula(text)
            if (
                isinstance(raw, t.ForAll)
                and line.block
                and re.search(r"\bfor\b", text)
                and text[0] != "("
            ):
                inner = self.declaring(";".join(map(_declaration, raw.variables)))[0]
                names = [each.name for each in raw.variables]

        def prove(there: Knowledge, body: Formula) -> Theorem:
            script = inner.naming(names, there.fixed[len(known.fixed) :])
            return script.prove(there, body, line.block, line)

        opens = names or (declared and isinstance(formula, t.Implies))
        theorem = known.introducing(formula, prove, names) if opens else prove(known, formula)
        known.run.reasons.setdefault(theorem, "")
        return rest(self, known.knowing(theorem))

    def _use(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        name, _, given = line.rest.partition(" with ")
        if name.startswith("scalar "):
            return rest(self, known.knowing(self._scalar_lemma(known, name.split()[1], given)))
        row = self.lemmas.get(name.strip()) or citations.citable(name.strip())
        binding: dict[str, Expr | Lambda] = {}
        shapes = {x: sort.shape for x, sort in self.notation.sorts}
        arities = {each.name: each for each in row.notation.sequences}
        for each in filter(str.strip, given.split(";")):
            head, _, text = each.partition("=")
            symbol, *parameters = re.findall(r"[^\s(),]+", head)
            if symbol not in row.unknowns and f"{symbol}()" not in row.unknowns:
                raise Refused(f"{name} has no {symbol}")
            real = symbol in arities and arities[symbol].reals == arities[symbol].arity
            own, term, shapes[symbol] = self._function(known, parameters, text, real)
            if symbol in arities:
                hidden = ("ω",) * (arities[symbol].arity - len(parameters))
                function = Lambda(symbol, (*own, *hidden), term)
                binding[f"{symbol}()"] = _fitting(function, row.formula)
            else:
                binding[symbol] = term
        for symbol, sort in row.notation.sorts:
            for size, actual in zip(sort.shape, shapes.get(symbol, ()), strict=False):
                if isinstance(size, t.Var):
                    binding.setdefault(size.name, self.resolved(actual))
        mine = {each.name for each in self.notation.variables} | {"ℙ"}
        for symbol in t.free_variables(row.formula) - binding.keys():
            if symbol not in mine:
                raise Refused(f"give a value for {symbol}")
            binding[symbol] = self.resolved(t.Var(symbol))
        if row.is_available(known.run.barred):
            row.general()  # A lemma's own proof is off the line's clock.
        theorem = self._timed(known, str(line), lambda: citations.used(known, row, binding, FAR))
        return rest(self, known.knowing(theorem))

    def _function(
        self, known: Knowledge, parameters: list[str], text: str, real: bool
    ) -> tuple[list[str], Expr, tuple]:
        """A body, with new names for its parameters, which may hide names that are in reach."""
        for each in parameters:
            text = re.sub(rf"(?<![\w']){re.escape(each)}(?![\w'])", f"{each}{each}0", text)
        lines = [f"{x}{x}0: {'real' if real else 'int'}" for x in parameters]
        notation = self.notation.extended(lines) if lines else self.notation
        others = re.fullmatch(r"\s*others\((.*)\)\s*", text)
        term, shape = (
            (_law_given_others(notation, others[1]), ()) if others else notation.term(text)
        )
        own = {f"{x}{x}0": t.Var(known.fresh(f"{x}_")) for x in parameters}
        return [each.name for each in own.values()], t.substitute(self.resolved(term), own), shape

    def _scalar_lemma(self, known: Knowledge, name: str, given: str) -> Theorem:
        values: dict[str, Any] = {}
        for each in filter(str.strip, given.split(";")):
            head, _, text = each.partition("=")
            symbol, *parameters = re.findall(r"[^\s(),]+", head)
            own, term, _ = self._function(known, parameters, text, False)
            values[symbol] = (own[0], term) if own else term
        instance = known.use(lemma(name, **values), FAR)
        premises = t.conjuncts(getattr(instance.conclusion, "premise", t.TRUE))
        return known.knowing(*(known.search(x, FAR) for x in premises)).detach(instance)

    def _fix(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        if meant := meaning_of(goal):
            return _unfolding(known, goal, self._fix(known, meant, line, rest))
        if isinstance(goal, t.Implies):
            return known.introducing(goal, lambda there, x: self._fix(there, x, line, rest))
        if not isinstance(goal, t.ForAll):
            raise Refused(f"the goal is not a `for all`: {shown(goal)}")
        parts = line.rest.split(";" if ":" in line.rest else ",")
        now, later = parts[: len(goal.variables)], parts[len(goal.variables) :]
        names = [each.partition(":")[0].strip() for each in now]
        if len(names) < len(goal.variables):
            raise Refused(f"name {len(goal.variables)} variables")
        typed = (
            x if ":" in x else _declaration(t.Variable(x.strip(), v.integer))
            for x, v in zip(now, goal.variables, strict=True)
        )
        inner = self.declaring(";".join(typed))[0]

        def prove(there: Knowledge, body: Formula) -> Theorem:
            script = inner.naming(names, there.fixed[len(known.fixed) :])
            if later:
                return script._fix(
                    there,
                    body,
                    replace(line, rest=(";" if ":" in "".join(later) else ",").join(later)),
                    rest,
                )
            return rest(script, there, body)

        return known.introducing(goal, prove, names)

    def _suppose(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        if line.rest == "not":
            denial = t.negate(goal) if isinstance(goal, t.Not) else t.Not(goal)
            return tautology(
                goal, infer.given(rest(self, known.given(denial), t.FALSE), t.conjuncts(denial))
            )
        if not isinstance(goal, t.Implies):
            raise Refused("the goal is not an implication")
        return known.introducing(goal, lambda there, body: rest(self, there, body))

    def _suffices(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        theorem = rest(self, known, self.formula(line.rest))
        return self.prove(known.knowing(theorem), goal, line.block, line)

    def _obtain(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        declared, _, text = line.rest.partition(" such that ")
        inner, variables, premises = self.declaring(declared)
        body = t.all_of([*premises, inner.notation.formula(text)])
        theorem = self.prove(known, self.resolved(exists(variables, body)), line.block, line)
        names = [each.name for each in variables]

        def prove(there: Knowledge, *_: Expr) -> Theorem:
            return rest(inner.naming(names, there.fixed[len(known.fixed) :]), there)

        return known.choose(
            theorem, prove, (t.fresh_name(x, t.free_variables(goal)) for x in names)
        )

    def _take(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        if not is_existential(goal):
            raise Refused(f"the goal is not a `for some`: {shown(goal)}")
        return known.witness(goal, self.terms(line.rest), lambda there, x: rest(self, there, x))

    def _cases(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        case = self.formula(line.rest)
        first = (case, lambda there: self.prove(there, goal, line.block, line))
        return known.by_cases([first, (t.Not(case), lambda there: rest(self, there))])

    def _induction(
        self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest"
    ) -> Theorem:
        name, _, text = line.rest.partition(" from ")
        (counter,), (start,) = self.terms(name), self.terms(text)

        def base(there: Knowledge, formula: Formula) -> Theorem:
            return replace(self, values={**self.values, name: start}).prove(
                there, formula, line.block, line
            )

        def step(there: Knowledge, formula: Formula) -> Theorem:
            return rest(self.naming([name], there.fixed[-1:]), there, formula)

        return induct(known, goal, cast(t.Var, counter).name, start, base, step)

    def _unfold(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        if not line.rest and (meant := meaning_of(goal)):
            return _unfolding(known, goal, rest(self, known, meant))
        names = re.findall(r"[\w-]+", line.rest)
        for fact in known.stated:
            if (meant := meaning_of(fact)) and (term := cast(Any, fact).left).name in names:
                steps = known.show(fact), known.show(has_value(term)), unfold(term)
                known = known.knowing(tautology(meant, *steps))
        return rest(self, known.but(opened=(*known.opened, *names)))

    def _consider(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        return rest(self, known.but(considered=(*known.considered, *self.terms(line.rest))))

    def _only(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        facts = [self.prove(known, self.formula(x), (), line) for x in line.rest.split(";") if x]
        kept = tuple(each for each in known.leads if each.formula in known.assumed)
        return rest(self, known.but(leads=kept).knowing(*facts))

    def _combine(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        facts = [self.prove(known, self.formula(x), (), line) for x in line.rest.split(";") if x]
        with suppress(Refused):
            return infer.linear(goal, *facts)
        return deduce(tuple(facts), goal, "real", 0)

    def _tactic(self, known: Knowledge, goal: Formula, line: ScriptLine, rest: "Rest") -> Theorem:
        place, _, text = line.rest.partition(" ")
        file, _, name = place.rpartition(".")
        tactic = None
        with suppress(ImportError, ValueError):
            tactic = getattr(import_module(f"{__package__}.{file}"), name, None)
        if not getattr(tactic, "__module__", "").startswith(f"{__package__}.") or not tactic:
            raise Refused("there is no such tactic")
        return tactic(known, goal, *(self.terms(text) if text else ()))


Rest = Callable[..., Theorem]
"""It proves the goal, or another that it is given, by the lines that follow."""


def _fitting(function: Lambda, formula: Formula) -> Lambda:
    """In f(X), a value for f must be undefined where X is. Adding 0 times X makes it so."""
    try:
        instantiate(formula, {}, [function])
    except Refused:
        zeros = (0 * t.Var(each) for each in function.parameters if each != "ω")
        return replace(function, body=sum(zeros, function.body))
    return function


def _law_given_others(notation: Notation, text: str) -> Expr:
    """The conditional law under which `independent` says that this variable keeps its own law."""
    member = notation.term(text)[0]
    for node in t.walk(t.And(notation.hypotheses)):
        match node:
            case t.Binder("law", t.Call(args=own), args=(t.Call() as law,)):
                pairs = zip(own, getattr(member, "args", ()), strict=False)
                indices = {x.name: y for x, y in pairs if isinstance(x, t.Var)}
                if t.substitute(node.body, indices) == member:
                    return t.substitute(law, indices)
    raise Refused(f"no hypothesis says that {text} is independent of others")


def _declaration(variable: t.Variable) -> str:
    return f"{variable.name}: {'int' if variable.integer else 'real'}"


def _unfolding(known: Knowledge, goal: Formula, meant: Theorem) -> Theorem:
    term = cast(t.Apply, cast(t.Compare, goal).left)
    return tautology(goal, meant, known.show(has_value(term), FAR), unfold(term))
