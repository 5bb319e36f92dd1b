"""The referee's report on a paper: each step as it is printed, with what was found."""

import json
import re
import shlex
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pylatexenc.latex2text import LatexNodes2Text

from lzproofs import __version__
from lzproofs.report import folder, pages
from lzproofs.simulation.runs import Progress
from lzproofs.studies.report_data.parts import CERTIFICATES, FILES, findings_data
from lzproofs.verify import check
from lzproofs.verify.papers.document import Display
from lzproofs.verify.papers.lexing import source
from lzproofs.verify.papers.paper import Paper

WRITTEN = [pages.PAGE, pages.SUMMARY, folder.data_file("claims")]
LAYOUTS = dict.fromkeys(("align", "alignat", "flalign", "eqnarray"), "aligned")
LAYOUTS |= dict.fromkeys(("gather", "multline"), "gathered")
GROUP = r" *\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"

Data = dict[str, Any]


def refereed(
    paper: Paper, out: Path, command: list[str], progress: Progress
) -> tuple[Data, dict[str, bytes]]:
    """The data and the files of the report. The certificates that `out` holds are reused."""
    with TemporaryDirectory() as scratch:
        for stored in (out / CERTIFICATES).glob("*.json"):
            with suppress(OSError):
                Path(scratch, stored.name).write_bytes(stored.read_bytes())
        findings = check(paper.claims, certificates=scratch, progress=progress)
    data = findings_data(findings)
    texts = data.pop(FILES)
    data["paper"] = _paper_data(paper, {each["id"]: each for each in data["claims"]})
    about = {"version": __version__, "command": shlex.join(["lzproofs", "report", *command])}
    texts[folder.data_file("claims")] = json.dumps(data, ensure_ascii=False) + "\n"
    claims = {x["id"]: x | {"latex": _settable(x.get("title", ""))} for x in data["claims"]}
    for name, template in ((pages.PAGE, "referee.html"), (pages.SUMMARY, "referee.md")):
        texts[name] = pages.rendered(template, about=about, claims=claims, paper=data["paper"])
    return data, {name: text.encode("utf-8", "backslashreplace") for name, text in texts.items()}


def _paper_data(paper: Paper, claims: Data) -> Data:
    displays = [
        {
            "source": paper.shown(each.place),
            "within": _within(paper, each),
            "latex": _as_printed(each),
            "steps": paper.references.within.get(each, []),
        }
        for each in paper.document.displays
    ]
    results = []
    for result in (each for each in paper.document.blocks if each.kind):
        name = paper.named(result)
        beneath = [id for id in claims if name in claims[id]["results_resting_on_it"]]
        if beneath:
            failing = [id for id in beneath if claims[id]["verdict"] in ("refuted", "ill-posed")]
            proved = sum(claims[id]["verdict"] == "proved" for id in beneath)
            stated = result in paper.references.within
            results.append(
                {
                    "name": name,
                    "stated": stated,
                    "steps": beneath,
                    "proved": proved,
                    "failing": failing,
                }
            )
    verdicts = [each["verdict"] for each in claims.values()]
    return {
        "title": " ".join(LatexNodes2Text().latex_to_text(paper.document.title).split())
        or paper.path.name,
        "displays": displays,
        "results": results,
        "counts": {
            "displays": len(displays),
            "marked": sum(bool(each["steps"]) for each in displays),
            "steps": len(claims),
            "proved": verdicts.count("proved"),
            "failing": verdicts.count("refuted") + verdicts.count("ill-posed"),
            "unread": sum("unread" in each for each in claims.values()),
        },
    }


def _within(paper: Paper, display: Display) -> str:
    if not (owner := display.block.owner):
        return ""
    return "In a proof" if owner.is_proof else f"{owner.kind} {owner.label}".strip()


def _as_printed(display: Display) -> str:
    """The display with the paper's macros written out, as one formula that a page can set."""
    text, name = _settable(source(display.tokens)), display.environment.removesuffix("*")
    if name == "eqnarray":
        text = re.sub(r"&([^&]{0,40})&", r"&\1 ", text)
    if name == "alignat":
        text = text.partition("}")[2]
    layout = LAYOUTS.get(name)
    return rf"\begin{{{layout}}}{text}\end{{{layout}}}" if layout else text


def _settable(latex: str) -> str:
    """In the part of LaTeX that our typesetter knows."""
    for pattern, replacement in SIMPLER:
        latex = re.sub(pattern, replacement, latex)
    return latex


def _text(found: re.Match[str]) -> str:
    """A formula within text stands between two texts."""
    parts = re.split(r"\$|\\[()]", found[1])
    return "".join(f"{{{x}}}" if at % 2 else x and rf"\text{{{x}}}" for at, x in enumerate(parts))


SIMPLER: list[tuple[str, Any]] = [
    (rf"\\(?:label|tag\*?|(?:short)?intertext|footnote){GROUP}", ""),
    (r"\\(?:nonumber|notag|qedhere|par|allowbreak|lefteqn|boxed|math[clr]lap)(?![A-Za-z])", ""),
    (rf"\\(?:[a-zC]*ref|cite[a-z]*){GROUP}", lambda found: re.sub(r"[^\w:.-]|_", "-", found[1])),
    (r"\\(begin|end)\{(?:split|alignedat\}\{\d)\}|\\(end)\{alignedat\}", r"\\\1\2{aligned}"),
    (r"\\(?:text(?:rm|normal|up)|[mh]box)(?![A-Za-z])", r"\\text"),
    (rf"\\text{GROUP}", _text),
    (r"\\operatorname\*?\{(\\(?:text|math)[a-z]* *\{[^{}]*\}) *\}", r"\\mathop{\1}"),
    (r"\\operatorname\*?(?=\{[^{}]*\\)", r"\\mathrm"),
    (rf"\\substack{GROUP}", r"{\\begin{matrix}\1\\end{matrix}}"),
    (r"\\widetilde(?![A-Za-z])", r"\\tilde"),
    (r"\\(?:mathds|mathbbm)(?![A-Za-z])", r"\\mathbb"),
    (r"\\\\\*?\[[^\]]*\]", r"\\\\"),
]
