"""The words in a display: a condition is part of the claim, and a remark is not."""

import re

from lzproofs.errors import InputError
from lzproofs.verify.papers.fragments import Fragment

CONJUNCTIONS = ("and", "while", "but", "whereas")
_CONDITION = re.compile(
    r"(?:and |(?:which )?holds |valid )?(?:(for (?:all|any|every|each)|for)|if|when|whenever|where"
    r"|with|provided(?: that)?|(?:as|so) long as|as soon as|given that|once|assuming(?: that)?"
    r"|as(?=.*\\(?:to|rightarrow)\b)|as$)(?![A-Za-z])",
    re.IGNORECASE,
)
_QUALIFIER = re.compile(  # It changes what is claimed, in a way that a link cannot say.
    r"^or\b|\b(w\. ?(h\. ?)?p|with (high )?prob\w*|for some|s\. ?t|subject to|such that|otherwise"
    r"|unless|on the event|in (distribution|probability|law)|eventually|up to|only (if|when|for)"
    r"|iff|except|(on|under) (\w+ )*event|in expectation|on average|whp|infinitely often|i\.o"
    r"|asymptotically|condition(ed|al|ally) on|uniformly|lower.order terms)\b|^(given|at|on)$"
)
CONSEQUENCE = re.compile(r"(and )?(so|hence|thus|therefore|then|(which )?implies)( that)?")
_REASON = re.compile(r"\W*(by|since|because|as|using|from|due|via|see|cf|(where|for) we)\b", re.I)
_MARKER = re.compile(r"[\d*]+|\\(star|ast|dagger)|a\. ?[se]\.?|\\because.*")


def said(fragment: Fragment) -> str:
    r"""The text of `\text{...}`."""
    inner = fragment.text.partition("{")[2][:-1] if fragment.kind == "words" else ""
    return re.sub(r"~|\\[ ,;]", " ", inner)


def prose(fragments: list[Fragment]) -> str:
    """Words and formulas as one text, without the brackets round it."""
    parts = (x.latex for x in fragments if x.kind not in ("&", "gap"))
    text = re.sub(r"\\(?:text\w*|mbox) *\{((?:[^{}]|\{[^{}]*\})*)\}", r" \1 ", " ".join(parts))
    text = re.sub(r"\\forall\b", " for all ", text)
    text = re.sub(r"\$|~|\\[ ,;]|\\(left|right|[bB]ig+[lr]?)\b(?= *[()])", " ", text)
    text = " ".join(text.split()).strip(" ,.;:")
    return text[1:-1].strip(" ,.;:") if text[:1] + text[-1:] in ("()", "[]") else text


def condition(fragments: list[Fragment]) -> str:
    r"""Such as `\forall t \ge 1, x > 0`."""
    text = prose(fragments)
    require_unqualified(text)
    opening = _CONDITION.match(text)
    clauses = re.split(
        r",? *\b(?:and|for all|for|with|where|all)\b", text[opening.end() if opening else 0 :]
    )
    listed = ", ".join(filter(None, (each.strip(" ,") for each in clauses)))
    return rf"\forall {listed}" if opening and opening[1] else listed


def is_condition(fragments: list[Fragment]) -> bool:
    """`for the last term` is none, as it has no formula."""
    text = prose(fragments)
    if _QUALIFIER.search(text) and not _REASON.match(text):
        return True
    plain = re.fullmatch(r"\w+ (the|this|our|both) [A-Za-z -]*(\\\w*ref.*)?", text)
    return bool(_CONDITION.match(text)) and not (plain or re.match(r"\w+ we\b", text))


def is_remark(fragments: list[Fragment]) -> bool:
    r"""A lone word such as `\text{Var}` may well be part of a term, so it needs a further sign."""
    text, first = prose(fragments), fragments[0].text
    words = re.match(r"[\\\w ]*[(\[] *\\(text|mbox)\w* *\{([^{}]*)\}[^(]*$", first)
    phrase = re.search(r"^ *[(\[]|\w\S* +\S", said(fragments[0])) or words
    cited = any(each.references for each in fragments) or re.search(r"\\(\w*ref|cite\w*)\b", text)
    return bool(phrase or cited or _REASON.match(text) or _MARKER.fullmatch(text))


def require_unqualified(text: str) -> None:
    if (qualifier := _QUALIFIER.search(text.lstrip("(["))) and not _REASON.match(text):
        raise InputError(f"'{qualifier[0]}' qualifies the formula in a way that cannot be checked")
