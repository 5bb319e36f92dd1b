"""`lzproofs growth`: a quantity's growth in T, compared with candidate rates."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lzproofs.cli.display import JsonFlag, print_json
from lzproofs.errors import InputError


def growth(
    data: Path,
    /,
    *,
    rate: Annotated[list[str] | None, Parameter(json_list=False)] = None,
    value: str = "U",
    start: str | None = None,
    shift: str = "4.5",
    confidence: str = "0.95",
    json: JsonFlag = False,
) -> None:
    """Compare the growth of U, or of anything, with candidate rates.

    Parameters
    ----------
    data
        A sweep's folder, a range of forecasts as CSV or JSON, or a CSV file with the columns T,
        seed and the value.
    rate
        A formula in T. Repeat it. By default T/log(T) and T/sqrt(log(T)).
    value
        The column to study, such as regret or phrases.
    start
        Leave out shorter runs. By default 1000.
    shift
        Allow lower-order terms as large as the c of T/(log T - c), for |c| up to this.
    confidence
        The chance that the true rate is kept.
    """
    from lzproofs.studies.growth import DEFAULT_RATES, compare_growth
    from lzproofs.studies.series import read_series

    rates = rate or DEFAULT_RATES
    found, passed_over = {}, {}
    for label, columns in read_series(data, value).items():
        try:
            found[label] = compare_growth(
                columns, rates, value=value, start=start, shift=shift, confidence=confidence
            )
        except InputError as error:
            passed_over[label] = str(error)
    if not found:
        label, cause = next(iter(passed_over.items()))
        raise InputError(f"{label}: " * bool(label) + cause)
    if json:
        series = [{"series": label} | each.to_json() for label, each in found.items()]
        print_json({"growth": series, "passed_over": passed_over})
        return
    for label, each in found.items():
        print(f"{label}: " * bool(label) + str(each))
    for label, cause in passed_over.items():
        print(f"{label}: left out: {cause}")
