"""Expressions and formulas as LaTeX."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.grammar import ORDERS
from lzproofs.verify.language.printing import (
    AND,
    ATOM,
    IMPLIES,
    NOT,
    OR,
    POWER,
    PRODUCT,
    SIGN,
    SUM,
    numeral,
    precedence,
    to_text,
)
from lzproofs.verify.language.tokens import spelled_out
from lzproofs.verify.language.tree import Node

GREEK = re.compile(
    "alpha|beta|[gG]amma|[dD]elta|epsilon|zeta|eta|[tT]heta|iota|kappa|[lL]ambda|mu|nu|[xX]i"
    "|[pP]i|rho|[sS]igma|tau|[pP]hi|chi|[pP]si|[oO]mega"
)
RELATIONS = {"<": "<", "<=": r"\le", "==": "=", "!=": r"\ne", ">=": r"\ge", ">": ">"}
CONSTANTS = {"pi": r"\pi", "E": r"\mathrm{e}", "oo": r"\infty", "undefined": r"\text{undefined}"}
TEMPLATES = {
    "/": r"\frac{%s}{%s}",
    "sqrt": r"\sqrt{%s}",
    "binomial": r"\binom{%s}{%s}",
    "abs": r"\left|%s\right|",
    "floor": r"\left\lfloor %s\right\rfloor",
    "ceil": r"\left\lceil %s\right\rceil",
}
LONG_LINE, WIDE_FRACTION = 300, 80  # characters of LaTeX, and of text
ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot"}
SYMBOLS = {
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "→": r"\to",
    "∈": r"\in",
    "∞": r"\infty",
    "√": r"\surd",
    "∑": r"\sum",
    "∏": r"\prod",
    "ℓ": r"\ell",
    "…": r"\ldots",
    "·": r"\cdot",
    "×": r"\times",
    "−": "-",
    "±": r"\pm",
    "′": "'",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
}


def _symbol(name: str) -> str:
    name = re.sub(r"[\x00-&(-/:-@[-^`{-\x7f]", "?", name)  # A stored outline may hold any name.
    primes = "'" * name.count("'")
    bare = unicodedata.normalize("NFD", name)
    accents = [ACCENTS[each] for each in bare if each in ACCENTS]
    bare = unicodedata.normalize("NFC", "".join(each for each in bare if each not in ACCENTS))
    stem, _, subscript = spelled_out(bare or "?").replace("'", "").partition("_")
    if not subscript and (numbered := re.fullmatch(r"(\D+)(\d+)", stem)):
        stem, subscript = numbered.groups()
    if GREEK.fullmatch(stem):
        stem = "\\" + stem.replace("epsilon", "varepsilon")
    elif len(stem) != 1:
        stem = rf"\mathrm{{{stem}}}"
    for accent in accents:
        stem = rf"\{accent}{{{stem}}}"
    subscript = subscript.replace("_", r"\_")
    return (f"{stem}_{{{subscript}}}" if subscript else stem) + primes


def for_pdflatex(source: str) -> str:
    """In ASCII, and with brackets and products at which a long line can break."""
    source = source.replace(r"\left(", "(").replace(r"\right)", ")")
    if len(source) > LONG_LINE:
        source = source.replace(r" \, ", r" \,\allowbreak ")
    return re.sub(r"[^ -~\n]", lambda found: _in_ascii(found.group()), source)


def _in_ascii(character: str) -> str:
    """For text and mathematics alike. What has no spelling is shown by its code point."""
    spelled = spelled_out(character)
    plain = unicodedata.normalize("NFKD", spelled).encode("ascii", "ignore").decode()
    if character in SYMBOLS or GREEK.fullmatch(spelled):
        return rf"\ensuremath{{{SYMBOLS.get(character) or _symbol(spelled)}}}"
    if "DOUBLE-STRUCK" in unicodedata.name(character, "") and plain.isupper():
        return rf"\ensuremath{{\mathbb{{{plain}}}}}"
    if unicodedata.category(character) == "Pd":
        return "-"
    return plain if plain.isalnum() else rf"\mbox{{[U+{ord(character):04X}]}}"


def _is_wide(node: t.Op) -> bool:
    """A line cannot break within a fraction, so a wide one is written with a slash."""
    return node.name == "/" and any(len(to_text(each)) > WIDE_FRACTION for each in node.args)


def _is_open(node: Node) -> bool:
    """Whether it ends in a term with no bracket round it, as a sum does."""
    return isinstance(node, t.Big | t.Binder) and node.kind != "vec"


def _is_indicator(node: Node) -> bool:
    return isinstance(node, t.If) and (node.then, node.otherwise) == (
        t.expression(1),
        t.expression(0),
    )


def to_latex(node: Node, style: Callable[..., str | None] | None = None) -> str:
    """A typed tree must be as it was written, which `raising.as_written` makes a lowered one.

    `style` may print any part in its own way, as `typed_latex` does.
    """
    if not any(map(is_typed, t.walk(node))):
        return _latex(node, style)
    from lzproofs.verify.language.typed.showing import prepared
    from lzproofs.verify.typed_latex import typed_latex

    return _latex(prepared(node), lambda *part: (style and style(*part)) or typed_latex(*part))


def is_typed(node: Node) -> bool:
    softer = isinstance(node, t.Order) and node.kind not in ORDERS
    return softer or isinstance(node, t.Apply | t.Binder)


def _latex(node: Node, special: Callable[..., str | None] | None) -> str:
    to_latex = partial(_latex, special=special)

    def at(level: int, child: Node) -> str:
        own = precedence(child)
        if _is_open(child):
            own = PRODUCT
        elif _is_indicator(child):
            own = ATOM
        elif isinstance(child, t.Op) and child.name in ("/", "factorial") and not _is_wide(child):
            own = POWER
        return rf"\left({to_latex(child)}\right)" if own < level else to_latex(child)

    if special and (found := special(node, at)):
        return found
    match node:
        case t.Num(value):
            top, _, bottom = numeral(abs(value)).partition("/")
            return "-" * (value < 0) + (TEMPLATES["/"] % (top, bottom) if bottom else top)
        case t.Var(name) | t.Call(name, ()):
            return _symbol(name)
        case t.Const(name):
            return CONSTANTS[name]
        case t.Op("+" | "-" as sign, (left, right)):
            return f"{at(SUM, left)} {sign} {at(PRODUCT, right)}"
        case t.Op("*", (left, right)):
            first = at(SIGN if _is_open(left) else PRODUCT, left)
            second = at(POWER, right)
            numeric = re.match(r"\d|\\frac\{\d+\}", second)
            return first + (r" \cdot " if numeric else r" \, ") + second
        case t.Op("/", (above, below)) if _is_wide(node):
            return f"{at(POWER, above)} / {at(ATOM, below)}"
        case t.Op("^", (base, power)):
            return f"{{{at(ATOM, base)}}}^{{{to_latex(power)}}}"
        case t.Op("neg", (operand,)):
            return f"-{at(POWER, operand)}"
        case t.Op("factorial", (operand,)):
            return f"{at(ATOM, operand)}!"
        case t.Op(name, args) if name in TEMPLATES:
            return TEMPLATES[name] % tuple(map(to_latex, args))
        case t.Op(name, args) | t.Call(name, args):
            named = isinstance(node, t.Op) or re.fullmatch("a?(sin|cos|tan)h?|sign|mod", name)
            head = rf"\operatorname{{{name}}}" if named else _symbol(name)
            return rf"{head}\left({', '.join(map(to_latex, args))}\right)"
        case t.Big(kind, body, index, low, high):
            limits = f"_{{{_symbol(index)} = {to_latex(low)}}}^{{{to_latex(high)}}}"
            return rf"\{kind}{limits} {at(PRODUCT, body)}"
        case t.If(condition) if _is_indicator(node):
            return rf"\mathbf{{1}}\left[{to_latex(condition)}\right]"
        case t.If(condition, then, otherwise):
            first = rf"{to_latex(then)} & \text{{if }} {to_latex(condition)}"
            second = rf"{to_latex(otherwise)} & \text{{otherwise}}"
            return rf"\begin{{cases}} {first} \\ {second} \end{{cases}}"
        case t.Compare(relation, left, right):
            return f"{to_latex(left)} {RELATIONS[relation]} {to_latex(right)}"
        case t.And(parts):
            return r" \;\land\; ".join(at(NOT, part) for part in parts) or r"\top"
        case t.Or(parts):
            return r" \;\lor\; ".join(at(AND, part) for part in parts) or r"\bot"
        case t.Not(part):
            return rf"\lnot {at(ATOM, part)}"
        case t.Implies(premise, conclusion):
            return rf"{at(OR, premise)} \;\Rightarrow\; {at(IMPLIES, conclusion)}"
        case t.Order(kind, left, right):
            return rf"{to_latex(left)} = {_symbol(kind)}\left({to_latex(right)}\right)"
        case t.ForAll(variables, formula):
            typed = (rf"{_symbol(v.name)} \in \mathbb{{{'RZ'[v.integer]}}}" for v in variables)
            return rf"\forall {', '.join(typed)}:\; {to_latex(formula)}"
    raise TypeError(node)
