"""`lzproofs lemmas`: list the library's lemmas and axioms."""

from dataclasses import asdict

from lzproofs.cli.display import JsonFlag, print_json


def lemmas(*words: str, json: JsonFlag = False) -> int:
    """List the library's lemmas and axioms, which a hint `use: NAME` may cite.

    Parameters
    ----------
    words
        Show only those that mention each of these, such as `hoeffding` or `psd det`.
    """
    from lzproofs.verify import listing

    found = listing.lemmas(*words)
    if json:
        print_json({"lemmas": list(map(asdict, found))})
        return 0
    for each in found:
        print(f"{each.name} ({each.subject} {each.kind}): {each.title}\n  {each.claim}")
        print(f"  where: {'; '.join(each.where)}\n" * bool(each.where), end="")
    print(f"{len(found)} of {len(listing.lemmas())} shown")
    return 0
