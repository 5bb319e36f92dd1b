"""The report's page and its Markdown summary, filled from saved data."""

import base64
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from lzproofs.files.output import write_text
from lzproofs.report import claim_graphs, core_lemmas, errata, line_breaks
from lzproofs.report.diagrams import anchor
from lzproofs.verify.result import one_line
from lzproofs.verify.tables import assignments, plain, tabulated

PAGE, SUMMARY = "index.html", "README.md"
SIGNATURE = "Written by lzproofs report"  # in both, so that no other file is ever replaced
LONGEST_COUNTEREXAMPLE, LONGEST_VALUE = 400, 80  # characters

_MATHML = LatexToMathML()


def write_pages(data: dict[str, Any], figures: list[str], folder: Path) -> None:
    entries = data["claims"]["claims"]
    context = {
        "data": data,
        "about": data["about"],
        "figures": figures,
        "graphs": claim_graphs.drawings(data["claims"]),  # inline, so that their links work
        "core_lemmas": core_lemmas.rows(data["claims"].get("core_lemmas", {}), entries),
        **_claims(entries),
        **_runs(data),
    }
    for name in (PAGE, SUMMARY):
        write_text(folder / name, rendered(name, **context))


def rendered(template: str, **context: Any) -> str:
    templates = Environment(
        loader=PackageLoader("lzproofs.report"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"math": typeset, "anchor": anchor, "md": markdown_text, "power": power}
    templates.filters |= {"one_line": one_line, "witness": witness, "ten_to": ten_to}
    templates.filters |= {"in_tables": in_tables, "flowing": flowing, "unpacked": unpacked}
    font = files("lzproofs.report").joinpath("fonts/latinmodern-math-subset.woff2").read_bytes()
    context |= {"signature": SIGNATURE, "font": base64.b64encode(font).decode()}
    return templates.get_template(template).render(context)


def _claims(entries: list[dict[str, Any]]) -> dict[str, Any]:
    neighbours = [caught for claim in entries for caught in claim["neighbours"].values()]
    return {
        "claims": {claim["id"]: claim for claim in entries},
        "errata": errata.grouped(entries),
        "repairs": {claim["replaces"]: claim for claim in entries if "replaces" in claim},
        "surprises": [claim for claim in entries if not claim["as_expected"] and "expect" in claim],
        "neighbours": neighbours,
    }


def _runs(data: dict[str, Any]) -> dict[str, Any]:
    """The few figures that the text quotes, taken from the tables that are plotted."""
    quoted: dict[str, Any] = {"longest": None, "standings": None}
    if rows := data.get("growth", {}).get("rows"):
        runs = pd.DataFrame(rows).query("group == 'Environment'")
        runs = runs[runs["T"] == runs["T"].max()]
        per_phrase = (runs["U"] / runs["phrases"]).groupby(runs["series"]).mean()
        quoted["longest"] = {
            "T": runs["T"].max(),
            "least": per_phrase.min(),
            "most": per_phrase.max(),
        }
    if rows := data.get("agents", {}).get("rows"):
        runs = pd.DataFrame(rows)
        last = runs[runs["t"] == runs["t"].max()]
        table = last.pivot_table("regret", ["agent", "sees"], "environment", sort=False)
        table = table.loc[table.mean(axis=1).sort_values().index]
        quoted["standings"] = {
            "steps": runs["t"].max(),
            "environments": list(table.columns),
            "rows": [
                (*names, ["" if pd.isna(mean) else f"{mean:,.0f}" for mean in means])
                for names, means in table.iterrows()
            ],
        }
    return quoted


def typeset(latex: str, display: bool = False) -> Markup:
    """MathML; what isn't LaTeX that we can set is shown as the text that it is."""
    try:
        return Markup(_MATHML.convert_with_local_state(latex, displaystyle=display))
    except LatexError:
        return Markup("<code>{}</code>").format(latex)


def flowing(latex: str) -> Markup:
    """Like `typeset`, in pieces between which a line may break."""
    parts = [typeset(rf"\displaystyle {each}") for each in line_breaks.pieces(latex)]
    if not all(each.startswith("<math") for each in parts):
        parts = [typeset(latex)]
    return Markup("").join(Markup('<span class="piece">{}</span>').format(x) for x in parts)


def unpacked(claim: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """A claim with its counterexample's plain values alone, and the fields of the others."""
    values = claim.get("counterexample", {})
    short, _ = tabulated(values)
    bulky = {
        name: value
        for name, value in short.items()
        if name != "command"
        and (name == "options" or isinstance(value, dict) or len(plain(value)) > LONGEST_VALUE)
    }
    rest = {name: value for name, value in values.items() if name not in bulky}
    return claim | {"counterexample": rest}, dict(_fields(bulky))


def _fields(values: dict[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{within}{name}: ")
        else:
            words = name == "options" and isinstance(value, list)  # of a command
            yield within + name, " ".join(map(plain, value)) if words else plain(value)


def witness(claim: dict[str, Any]) -> str:
    """A claim's counterexample in one line."""
    values = claim.get("counterexample", {})
    text = assignments({name: value for name, value in values.items() if name != "command"})
    return text if len(text) <= LONGEST_COUNTEREXAMPLE else f"{text[:LONGEST_COUNTEREXAMPLE]}…"


def in_tables(claim: dict[str, Any]) -> tuple[str, list[Markup]]:
    """The part of a claim's counterexample that fits in a line, and tables of the rest."""
    short, tables = tabulated(claim.get("counterexample", {}))
    return witness({"counterexample": short}), [Markup(each.html()) for each in tables]


def power(count: int) -> str:
    """`10⁹`, or `3·10⁶`."""
    digits = str(count).rstrip("0")
    zeros = ten_to(len(str(count)) - len(digits))
    return f"{count:,}" if count < 10**4 else f"{digits}·{zeros}".removeprefix("1·")


def ten_to(exponent: float) -> str:
    return "10" + f"{exponent:.0f}".translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def markdown_text(text: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~#!])", r"\\\1", " ".join(str(text).split()))
