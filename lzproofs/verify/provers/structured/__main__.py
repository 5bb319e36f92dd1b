"""Prove the subjects' lemmas from their scripts: those that are named, or all that lack a proof."""

import gzip
import json
import sys
from argparse import ArgumentParser
from math import inf

from flint import ctx

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time
from lzproofs.verify import library
from lzproofs.verify.kernel.numerics import BITS
from lzproofs.verify.kernel.theorems import Refused
from lzproofs.verify.language.typed.subjects import rows
from lzproofs.verify.provers.derivation.export import Writer
from lzproofs.verify.provers.structured import citations, lemma_index
from lzproofs.verify.provers.structured.knowledge import Run
from lzproofs.verify.provers.structured.matching import symbols
from lzproofs.verify.provers.structured.scripts import LineFailed, Script
from lzproofs.verify.theories import citing


def check_triggers(row: citations.Citable) -> None:
    for text in (
        () if "entrywise" in row.row and "effort" not in row.row else row.row.get("triggers", ())
    ):
        patterns = (row.notation.read(x)[0] for x in ([text] if isinstance(text, str) else text))
        guessed = row.row.get("between", ())[::2]
        if missing := row.unknowns.difference(guessed, *map(symbols, patterns)):
            raise LineFailed(f"the trigger {text} leaves out {sorted(missing)}")


def build(name: str, watched: str = "") -> None:
    row, start = citations.citable(name), cpu_time()
    check_triggers(row)
    script, writer = Script(row.notation, watched=watched, remark=print), Writer(library.CITED)
    with ctx.workprec(BITS):
        writer.theorem(script.lemma(Run(inf, barred=name), row.claim, row.row.get("proof", "")))
    replay = library.proved(name, row.formula, writer.tables)
    header = {
        "statement": citing.digest(row.formula),
        "axioms": sorted(library.behind(writer.tables, replay)),
        "lemmas": sorted({each.arguments[0] for each in replay.theorems if each.step == "cite"}),
    }
    text = "".join(json.dumps(x, separators=(",", ":")) + "\n" for x in (header, writer.tables))
    citing.proof_of(name).parent.mkdir(exist_ok=True)
    citing.proof_of(name).write_bytes(gzip.compress(text.encode(), mtime=0))
    citing.header.cache_clear()
    citations.ancestry.cache_clear()
    print(f"{name}: {len(writer.steps)} steps, {cpu_time() - start:.1f} s")


def is_proved(name: str) -> bool:
    return citing.header(name).get("statement") == citing.digest(citations.citable(name).formula)


def replays(name: str) -> bool:
    try:
        citing.replayed(name)
    except Refused:
        return False
    return True


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="lemmas, or subjects such as matrices/")
    parser.add_argument("--trace", default="", metavar="TEXT", help="trace the lines with this")
    parser.add_argument(
        "--replay", action="store_true", help="redo each proof that fails to replay"
    )
    parser.add_argument("--index", action="store_true", help="only rewrite the index of the rows")
    options, failed = parser.parse_args(), False
    if options.index:
        return lemma_index.write()
    named = [each for each in options.names if each in rows("lemmas")]
    for name in dict.fromkeys((*named, *rows("lemmas"))):
        row = rows("lemmas")[name]
        folders = {f"{each}/" for each in row["folder"].parts[-2:]}
        try:
            within = not options.names or not folders.isdisjoint(options.names)
            if name in options.names or (
                within and not (is_proved(name) and (not options.replay or replays(name)))
            ):
                build(name, options.trace)
        except (LineFailed, Refused, InputError) as cause:
            print(f"{name}: FAILED {cause}")
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
