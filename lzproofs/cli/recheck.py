"""`lzproofs recheck`: replay certificates in the kernel."""

from dataclasses import asdict
from typing import Literal

from lzproofs.cli.display import JsonFlag, print_json


def recheck(
    *targets: str,
    solver: Literal["z3", "cvc5"] = "z3",
    timeout: float = 20.0,
    json: JsonFlag = False,
) -> int:
    """Replay certificates, without searching.

    Parameters
    ----------
    targets
        Certificates, or folders of them.
    solver
        The SMT solver to ask.
    timeout
        Seconds of CPU time for each certificate.
    """
    from lzproofs.verify.certificates import rechecking

    found = rechecking.recheck(*targets, solver=solver, timeout=timeout)
    if json:
        print_json({"certificates": list(map(asdict, found))})
        return int(not all(each.valid for each in found))
    for each in found:
        lines = [f"{each.id}: not valid", f"  cause: {each.cause}"]
        if each.valid:
            lines = [f"{each.id}: valid", f"  {each.verdict}: {each.claim}"]
            lines += [f"  where: {'; '.join(each.where)}"] * bool(each.where)
            lines += [f"  axioms: {', '.join(each.axioms) or 'none'}"]
        for line in lines:  # A stranger's text must not move the cursor, or pass for another line.
            print("".join(c if c.isprintable() else " " for c in line))
    print(f"{sum(each.valid for each in found)} of {len(found)} valid")
    return int(not all(each.valid for each in found))
