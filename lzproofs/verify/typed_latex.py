"""The forms of typed claims, as they were written, in LaTeX."""

from collections.abc import Callable

from lzproofs.verify.language import tree as t
from lzproofs.verify.language.printing import ATOM, PRODUCT
from lzproofs.verify.language.tree import Expr, Node
from lzproofs.verify.language.typed import showing

TEMPLATES = {
    ("dot", 2): r"\left\langle %s, %s\right\rangle",
    ("norm", 1): r"\left\|%s\right\|",
    ("norm", 2): r"\left\|%s\right\|_{%s}",
    ("wnorm", 2): r"\left\|%s\right\|_{%s}",
    ("opnorm", 1): r"\left\|%s\right\|_{\mathrm{op}}",
    ("frobenius", 1): r"\left\|%s\right\|_{\mathrm{F}}",
    ("eigmax", 1): r"\lambda_{\max}\left(%s\right)",
    ("eigmin", 1): r"\lambda_{\min}\left(%s\right)",
    ("trace", 1): r"\operatorname{tr}\left(%s\right)",
    ("KL", 2): r"\operatorname{KL}\left(%s \,\|\, %s\right)",
    ("eye", 1): r"\mathrm{I}_{%s}",
    ("ones", 1): r"\mathbf{1}_{%s}",
    ("zeros", 1): r"\mathbf{0}_{%s}",
    ("psd", 1): r"%s \succeq 0",
    ("pd", 1): r"%s \succ 0",
    ("real", 1): r"%s \in \mathbb{R}",
    ("follows", 2): r"%s \sim %s",
}
POSTFIX = {"transpose": r"{%s}^{\top}", "inv": "{%s}^{-1}", "sqrtm": "{%s}^{1/2}"}
MOMENTS = {"E": r"\mathbb{E}", "Pr": r"\Pr"}
SETS = {"real": r"\mathbb{R}", "int": r"\mathbb{Z}"}


def typed_latex(node: Node, at: Callable[[int, Node], str]) -> str | None:
    """None if the node is not typed. `at` prints a part, in brackets if it binds more loosely."""

    def listed(*parts: Node) -> str:
        return ", ".join(at(0, each) for each in parts)

    def call(name: str, args: tuple[Expr, ...]) -> str:
        head = r"\operatorname{%s}" % "".join(c if c.isalnum() else r"\_" for c in name)  # noqa: UP031
        return rf"{head}\left({listed(*args)}\right)" if args else head

    if parts := showing.typing(node):
        member, word, sizes = parts
        if word in ("vector", "matrix"):
            power = r" \times ".join(at(PRODUCT, each) for each in sizes)
            return rf"{listed(member)} \in \mathbb{{R}}^{{{power}}}"
        return rf"{listed(member)} \in {SETS.get(word) or call(word, sizes)}"
    match showing.predicate(node) or node:
        case t.Apply("entry") as item:
            array, indices = showing.indexed(item)
            return f"{{{at(ATOM, array)}}}_{{{listed(*indices)}}}"
        case t.Apply("list", args):
            return rf"\left[{listed(*args)}\right]"
        case t.Apply("among", (member, *choices)):
            return rf"{listed(member)} \in \{{{listed(*choices)}\}}"
        case t.Apply("event" | "terms", (part,)):
            return listed(showing.event(part))
        case t.Apply("surely", (indicator,)):
            return rf"\left({listed(showing.event(indicator))} \text{{ a.s.}}\right)"
        case t.Apply("outer", (left, right)):
            return rf"\left({at(ATOM, left)} \, {{{at(ATOM, right)}}}^{{\top}}\right)"
        case t.Apply(name, (operand,)) if name in POSTFIX:
            return POSTFIX[name] % at(ATOM, operand)
        case t.Apply(name, args) if name in showing.MOMENTS:
            count = showing.MOMENTS[name]
            first = listed(showing.event(args[0])) if name == "Pr" else listed(*args[:count])
            given = listed(*map(showing.event, args[count:]))
            inside = rf"{first} \mid {given}" if given else first
            return rf"{MOMENTS.get(name) or call(name, ())}\left[{inside}\right]"
        case t.Apply(name, args) if template := TEMPLATES.get((name, len(args))):
            return template % tuple(map(listed, args))
        case t.Apply(name, args):
            return call(name, args)
        case t.Binder() as binder:
            return _binder(binder, at, listed)
        case t.Order("lesssim", left, right):
            return rf"{listed(left)} \lesssim {listed(right)}"
        case t.Order("softly", left, right):
            return rf"{listed(left)} = \tilde{{O}}\left({listed(right)}\right)"
        case showing.Ranged(some, types, conditions, body):
            word = r"\exists" if some else r"\forall"
            return rf"{word} {listed(*types, *conditions)}:\; {listed(body)}"
        case t.Call("", (part,)):
            return rf"\left({listed(part)}\right)"
    return None


def _binder(node: t.Binder, at: Callable[[int, Node], str], listed: Callable[..., str]) -> str:
    index, body, args = listed(t.Var(node.index)), at(PRODUCT, node.body), [*map(listed, node.args)]
    match node.kind:
        case "vec":
            return rf"\left({listed(node.body)}\right)_{{{index} = 1}}^{{{args[0]}}}"
        case "maximum" | "minimum":
            return rf"\{node.kind[:3]}_{{{args[0]} \le {index} \le {args[1]}}} {body}"
        case "best":
            return rf"\max_{{{index} \in [{args[1]}]^{{{args[0]}}}}} {body}"
        case "integral":
            return rf"\int_{{{args[0]}}}^{{{args[1]}}} {body} \,\mathrm{{d}}{index}"
        case "lim":
            return rf"\lim_{{{index} \to {args[0]}}} {body}"
        case "diff":
            slope = rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{index}}} {at(ATOM, node.body)}"
            return slope if args[0] == index else rf"\left.{slope}\right|_{{{index} = {args[0]}}}"
        case "sup" | "inf":
            own = showing.ranged((t.Variable(node.index),), node.condition, t.TRUE)
            return rf"\{node.kind}_{{{listed(*own.types, *own.conditions)}}} {body}"
    return rf"\operatorname{{{node.kind}}}_{{{index}}}\left({listed(node.body, *node.args)}\right)"
