"""What `check` prints for a paper."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

from lzproofs.cli.display import print_json
from lzproofs.errors import InputError

if TYPE_CHECKING:
    from lzproofs.verify import Findings


def print_answers(findings: "Findings", json: bool) -> None:
    """A sentence on each step that is not proved. One that cannot be read is bad input."""
    open_steps = [id for id in findings if findings.answer(id) and findings[id].verdict != "proved"]
    for id in open_steps if not json else ():
        if not findings.claims[id].unread:
            print(f"\n{findings.answer(id)}")
            results = findings.claims[id].to_json()["results_resting_on_it"]
            if results and findings[id].verdict.fails:
                print(f"  resting on it: {', '.join(results)}")
    sys.stdout.flush()
    for id in open_steps:
        if findings.claims[id].unread:
            print(f"error: {findings.answer(id)}", file=sys.stderr)


def print_drafts(papers: tuple[str, ...], json: bool) -> None:
    from lzproofs.verify import draft

    if not papers or not all(each.lower().endswith(".tex") for each in papers):
        raise InputError("--draft needs a paper, whose name ends in .tex")
    drafts = [each for paper in papers for each in draft(paper)]
    if json:
        print_json({"displays": [asdict(each) for each in drafts]})
        return
    readable = sum(bool(each.mark) for each in drafts)
    print(*(f"{each}\n\n" for each in drafts), sep="", end="")
    print(
        f"{len(drafts)} with no mark, of which {readable} can be read with the mark that is shown"
    )
    if readable:
        print("Each mark is a guess: correct its types and add the hypotheses before you check it.")
