"""Where a long formula may break. Browsers don't break MathML, so each piece is set on its own."""

import re
from itertools import pairwise

TOKEN = re.compile(
    r"\\text\{[^{}]*\}|\\(?:left|right)(?![a-zA-Z])\s*(?:\\[a-zA-Z]+|\\?.)|\\[a-zA-Z]+|\\?.", re.S
)
RELATIONS = {"=", "<", ">", *(rf"\{name}" for name in ("le", "ge", "ne", "sim", "Rightarrow"))}
OPERATORS = {"+", "-"}
TALL = re.compile(r"\\(d?frac|sum|prod|int|binom|begin|max|min|sup|inf|lim|middle)(?![a-z])")
SHORT = 26  # symbols, which fit in a phone's line


def pieces(latex: str) -> list[str]:
    """The formula, cut at its loosest joints until each piece is short or has none."""
    tokens = [each for token in TOKEN.findall(latex) for each in _words(token)]
    if {"&", r"\\"} & set(_outermost(tokens).values()):
        return [latex]
    return ["".join(each) for each in _cut(_with_plain_brackets(tokens))]


def _words(token: str) -> list[str]:
    """A long text as its words, each with the space before it."""
    if not token.startswith(r"\text{") or "$" in token or _width([token]) <= SHORT // 2:
        return [token]
    return [rf"\text{{{word}}}" for word in re.split(r"(?<=[^ \\])(?= +[^ ])", token[6:-1])]


def _with_plain_brackets(tokens: list[str]) -> list[str]:
    """Brackets that stretch are set loosely, so those round nothing tall don't."""
    tokens, opened = list(tokens), []
    for at, token in enumerate(tokens):
        if _is("left", token):
            opened.append(at)
        elif _is("right", token) and opened:
            start = opened.pop()
            if (
                token[-1] in ")]"
                and tokens[start][-1] in "(["
                and not TALL.search("".join(tokens[start:at]))
            ):
                tokens[start], tokens[at] = tokens[start][-1], token[-1]
    return tokens


def _width(tokens: list[str]) -> float:
    """In symbols. A letter of text is narrower than one."""
    return sum(
        0.7 * len(each[6:-1]) if each.startswith(r"\text{") else each not in (*" {}^_", r"\,")
        for each in tokens
    )


def _cut(tokens: list[str]) -> list[list[str]]:
    if _width(tokens) <= SHORT:
        return [tokens]
    outermost = _outermost(tokens)
    for is_joint in (_is_word, RELATIONS.__contains__, OPERATORS.__contains__):
        joints = [at for at in outermost if is_joint(tokens[at]) and _follows_term(tokens, at)]
        if free := [at for at in joints if _depth(tokens[:at]) <= 0]:
            return _cut_at(tokens, free)
    return _cut_within_brackets(tokens, outermost)


def _cut_at(tokens: list[str], joints: list[int]) -> list[list[str]]:
    """An empty group keeps the space before an operator."""
    ends = pairwise([0, *joints, len(tokens)])
    return [x for start, end in ends for x in _cut(["{", "}"] * bool(start) + tokens[start:end])]


def _depth(tokens: list[str]) -> int:
    return sum((each in "([") - (each in ")]") for each in tokens)


def _cut_within_brackets(tokens: list[str], outermost: dict[int, str]) -> list[list[str]]:
    """Brackets that stretch must stay in one piece, so the longest pair gets a fixed size."""
    opened = [at for at, token in outermost.items() if _is("left", token)]
    closed = [at for at, token in outermost.items() if _is("right", token)]
    pairs = [
        (start, end)
        for start, end in zip(opened, closed, strict=False)
        if _width(tokens[start:end]) > SHORT * 2 / 3
        and "." not in (tokens[start][-1], tokens[end][-1])
    ]
    if not pairs:
        joints = [
            at
            for at, x in outermost.items()
            if (_is_word(x) or x in OPERATORS) and _follows_term(tokens, at)
        ]
        middle = min(
            joints, key=lambda at: (_depth(tokens[:at]), abs(2 * at - len(tokens))), default=0
        )
        return _cut_at(tokens, [middle]) if middle else [tokens]
    start, end = max(pairs, key=lambda pair: pair[1] - pair[0])
    fixed = list(tokens)
    fixed[start] = tokens[start].replace(r"\left", r"\biggl", 1)
    fixed[end] = tokens[end].replace(r"\right", r"\biggr", 1)
    return _cut(fixed)


def _outermost(tokens: list[str]) -> dict[int, str]:
    """The tokens that are within no group, stretching brackets or environment, by their places."""
    found, depth = {}, 0
    for at, token in enumerate(tokens):
        depth -= token in ("}", r"\end") or _is("right", token)
        if depth == 0:
            found[at] = token
        depth += token in ("{", r"\begin") or _is("left", token)
    return found


def _is(side: str, token: str) -> bool:
    return bool(re.match(rf"\\{side}(?![a-zA-Z])", token))


def _is_word(token: str) -> bool:
    return token.startswith(r"\text{ ") or token in (r"\quad", r"\qquad")


def _follows_term(tokens: list[str], at: int) -> bool:
    """Not so for the sign of `x = -y` or `x^-`, the end of `:=`, or the start of a piece."""
    before = "".join(tokens[:at]).rstrip()
    return before not in ("", "{}") and not before.endswith((*RELATIONS, *"^_:([", r"\not"))
