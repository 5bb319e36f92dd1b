"""`lzproofs measure`: phrases and U of a logged stream."""

from pathlib import Path

from lzproofs.cli.display import JsonFlag, print_json
from lzproofs.cli.run import print_checkpoints


def measure(
    stream: Path, /, *, order: str, case: str | None = None, json: JsonFlag = False
) -> None:
    """Measure phrases and U on a logged stream.

    Parameters
    ----------
    stream
        A CSV file with the columns action and response, one step a row.
    order
        k: a step counts towards U once its context holds this many pairs.
    case
        ignore or keep. It is needed only if labels differ as rock and Rock do, or 1 and 1.0.
    """
    from lzproofs.simulation import streams

    result = streams.measure(stream, order, case)
    if json:
        print_json(result.to_json())
        return
    print(result)
    for what, labels in (("actions", result.actions), ("responses", result.responses)):
        more = f", ... ({len(labels):,} in all)" * (len(labels) > 10)
        print(f"{what}: {', '.join(labels[:10])}{more}")
    print()
    print_checkpoints([result.checkpoints])
