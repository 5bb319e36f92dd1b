"""Where each step of this package is defined, so that a replay loads only those that it takes."""

from importlib import import_module

HOMES = {
    "calculus": ("supremum", "limit", "differentiate", "continuous", "write_out"),
    "citing": ("postulate", "cite"),
    "expansion": ("expand",),
    "laws": ("average",),
    "quadrature": ("compute",),  # It completes the computer of `computing`.
    "ranges": ("exists_if", "extensional", "maximum"),
    "unfolding": ("unfold", "unguard"),
}


def register(step: str) -> None:
    for module in (each for each, steps in HOMES.items() if step in steps):
        import_module(f"{__package__}.{module}")
