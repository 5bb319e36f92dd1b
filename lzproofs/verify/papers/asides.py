"""The words in a display: a condition is part of the claim, and a remark is not."""

import re

from lzproofs.errors import InputError
from lzproofs.verify.papers.fragments import SEPARATORS, Fragment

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
_MARKER = re.compile(
    r"[\d*.]+|(\([\w.]+\)(,| |and)*){2,}|[a-z]|[ivx]+"
    r"|\\(star|ast|dagger)|a\. ?[se]\.?|almost (sure|every)\w+|\\because.*"
)
_CAVEAT = re.compile(  # It qualifies the step even at the end of a reason.
    r"\b(w\. ?(h\. ?)?p|whp|with (high )?prob\w*|for (\S+ ){0,2}(sufficiently|enough)|unless"
    r"|up to (an? )?(const|log|lower|factor)\w*|provided(?! by| in)|assuming)\b"
    r"|[,;] *(if|when(ever)?|for (all|any|every|each))\b",
    re.IGNORECASE,
)
_RULE = re.compile(  # The words with which the rules of a calculation are named.
    r"\b(\w*equalit(y|ies)|ineq|eqn?|equation|def|defn|definition|lemma|theorem|thm|prop\w*"
    r"|corollary|claim|fact|assumption|hypothesis|induct\w+|rule|law|identity|formula|bound|series"
    r"|expansion|argument|principle|trick|algebra|calculation|construction|recursion|update"
    r"|(first|second|third|last|each|both) (step|term|sum)|by parts|of variable"
    r"|\w{3,}ness|(linear|monotonic|optimal|continu|\w*additiv"
    r"|positiv|non-?negativ|orthogonal|stationar)ity|convex\w*|concav\w+|smooth|lipschitz|symmetry"
    r"|independence|(in|de)creasing|monotone|telescop\w+|contraction|optimism|duality)s?\b"
    r"|^(?!assum|suppos|ignor|neglect|omit|hold|hid)(\w{3,}ing|rearrange|expand|simplify|apply|use"
    r"|substitute|add|subtract|multiply|divide|plug|cancel|integrate|differentiate|recall)\b",
    re.IGNORECASE,
)
_NAMED = re.compile(r"(?!False|Wrong|Approx)([A-Z][^\s$]*( +(and|&|\\&))? *)+")  # Cauchy--Schwarz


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
    enclosed = text[:1] + text[-1:] in ("()", "[]") and not re.match(r"[^(\[]*[)\]]", text[1:-1])
    return text[1:-1].strip(" ,.;:") if enclosed else text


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
    return bool(phrase or _cites(fragments) or _REASON.match(text) or _MARKER.fullmatch(text))


def with_tag(fragment: Fragment) -> list[Fragment]:
    """A tag is a remark unless it is a condition, and no note over a sign may qualify it."""
    words = Fragment("words", rf"\text{{{fragment.note}}}", fragment.place)
    require_no_caveat(fragment.note)
    if fragment.kind == "label" and is_condition([words]) and not _RULE.search(fragment.note):
        return [fragment, Fragment("gap", "", fragment.place), words]
    return [fragment]


def is_formula(text: str) -> bool:
    """Whether it has no words, and so may be a reason as well as a condition."""
    bare = re.sub(r"\\(?:math\w+|operatorname) *\{\w*\}|\\[A-Za-z]+|\band\b", " ", text)
    return not re.search(r"[A-Za-z]{3,}|\b(as|at|by|if|in|is|on|or)\b", bare)


def length_of_conditions(fragments: list[Fragment]) -> int:
    """They run to a remark, or to the next formula that has its own, or else to the row's end."""
    opening = said(fragments[0]).split()[:1]
    for at, each in enumerate(fragments[1:], 1):
        if re.match(r"\W*(\(|by\b)", said(each)):
            return at
        if each.kind == "gap" and prose(fragments[:at]) != prose(fragments[:1]).split(" ")[0]:
            rest = [x for x in fragments[at:] if x.kind != "gap" and said(x).strip() != "and"]
            again = next((n for n, x in enumerate(rest) if said(x).split()[:1] == opening != []), 0)
            if any(x.kind == "sign" for x in rest[:again]) and rest[0].kind == "term":
                return at
    return len(fragments)


def require_justification(fragments: list[Fragment]) -> None:
    """Words are dropped only if they plainly say why a step holds, and not when it does."""
    text = prose(fragments)
    require_no_caveat(text)
    if (
        fragments[1:]
        and fragments[-2].kind == "words"
        and fragments[-1].text.startswith(("+", "-"))
    ):
        raise InputError(f"'{fragments[-1].text}' follows a remark, so put the remark last")
    if _REASON.match(text) or _MARKER.fullmatch(text):
        return
    require_unqualified(text.lower())
    named = _cites(fragments) or _RULE.search(text) or _NAMED.fullmatch(text)
    if text and (
        not named or re.search(r"\b(if|when|whenever|not|only|cases?|regime|limit|near)\b", text)
    ):
        advice = "start a reason with 'by' or 'since', and a condition with 'if' or 'for'"
        raise InputError(f"the words '{text}' may change what is claimed, so {advice}")


def require_no_caveat(text: str) -> None:
    """All that follows "since" is part of the reason."""
    if (caveat := _CAVEAT.search(text)) and not re.search("since|because", text[: caveat.start()]):
        raise _qualified(caveat[0].strip(",; "))
    # In "by Jensen for x > 0" the range is the step's. In "by e^x > x for x > 0" it is the rule's.
    before, *rest = re.split(r"[<>]|\\(?:[lg]eq?|neq?|in)(?![A-Za-z])", text, maxsplit=1)
    opening = re.search(r"\b(for|if|when)\b[^A-Za-z]*\\?[A-Za-z]+[^A-Za-z]*$", before)
    if rest and opening and opening.start() > 1 and not re.search("since|because|=", before):
        raise _qualified(text[opening.start() :])


def length_of_remark(fragments: list[Fragment]) -> int:
    """It ends with its bracket, or before a condition that is set apart, or else with its row."""
    depth, bracketed = 0, (said(fragments[0]) or fragments[0].text).lstrip().startswith("(")
    for at, each in enumerate(fragments):
        apart = at and not depth and fragments[at - 1].kind in ("gap", "&")
        if apart and each.kind == "words" and is_condition(fragments[at:]):
            return at
        depth += each.text.count("(") - each.text.count(")")
        if bracketed and not depth and all(x.kind in SEPARATORS for x in fragments[at + 1 :][:1]):
            return at + 1
    return len(fragments)


def _cites(fragments: list[Fragment]) -> bool:
    return any(re.search(r"\\(\w*ref|cite\w*)\b", each.text) for each in fragments)


def _qualified(words: str) -> InputError:
    return InputError(f"'{words}' qualifies the formula in a way that cannot be checked")


def require_unqualified(text: str) -> None:
    if (qualifier := _QUALIFIER.search(text.lstrip("(["))) and not _REASON.match(text):
        raise _qualified(qualifier[0])
