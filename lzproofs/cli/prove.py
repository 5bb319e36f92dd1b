"""`lzproofs prove`: prove a file of lemmas from their written proofs."""

from pathlib import Path

from lzproofs.cli.display import JsonFlag, print_json

UNKNOWN = 3


def prove(file: Path, *names: str, trace: str = "", json: JsonFlag = False) -> int:
    """Prove a file of lemmas from their written proofs, and keep the proofs beside it.

    Parameters
    ----------
    file
        A TOML file of lemmas.
    names
        The lemmas to prove afresh. By default, each one whose stored proof does not replay.
    trace
        Show the search at each line that contains this text.
    """
    from lzproofs.verify.proving import prove_lemmas

    failures = prove_lemmas(file, *names, trace=trace, progress=(lambda _: None) if json else print)
    if json:
        print_json({"not_proved": failures})
    else:
        print(f"not proved: {', '.join(failures)}" if failures else "every lemma is proved")
    return UNKNOWN if failures else 0
