"""What to tell a user who has written a name that nothing declares."""

from difflib import get_close_matches

from lzproofs.verify.language.grammar import Reader
from lzproofs.verify.language.tree import FUNCTIONS


def for_undeclared(name: str, reader: Reader) -> str:
    if name.startswith(("sum_", "prod_")):
        return f"write {name.partition('_')[0]}(term, index, first, last)"
    if reader.next.text == "(":
        close = get_close_matches(name, [*reader.functions, *FUNCTIONS, "sum", "prod"], n=1)
        advice = f" (did you mean {close[0]}?)" if close else ""
        return f"unknown function or undeclared variable '{name}'{advice}"
    product = len(name) > 1 and all(letter in reader.variables for letter in name)
    advice = f"write {'*'.join(name)}" if product else f"declare it, as in '{name}: real > 0'"
    return f"undeclared variable '{name}' ({advice})"
