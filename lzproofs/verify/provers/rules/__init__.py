"""The rules, in the order in which they are tried. To add one, write its file and list it here."""

from importlib import import_module

from lzproofs.verify.provers.goal import Rule

ORDER = (
    "formulas.signs",
    "formulas.connectives",
    "series.evaluation",
    "large_powers.large_powers",
    "arithmetic.arithmetic",
    "rewriting.equations",
    "binomials.binomials",
    "blocks.blocks",
    "coefficients.coefficients",
    "cauchy.cauchy_schwarz",
    "majorants.binomial_majorants",
    "slack.sizes",
    "rewriting.rewriting",  # The rules from here on see a goal in normal form.
    "splitting.cases",
    "elimination.elimination",
    "countable.within_series",
    "separation.separation",
    "coefficients.factorial_products",
    "stirling.factorials",
    "logarithms.powers",
    "squaring.squaring",
    "logarithms.logarithms",
    "taylor_models.taylor",
    "angles.angles",
    "completion.completion",
    "power_series.power_series",
    "telescoping.telescoping",
    "products.products",
    "linearisation.linearisation",
    "termwise.termwise",
    "substitution.substitution",
    "monotonicity.monotonicity",
    "concavity.concavity",
    "stirling.stirling",
    "integrals.rectangles",
    "induction.induction",
    "splitting.few_values",
    "integrals.integrals",
    "geometric.geometric",
    "series.zeta",
    "series.whole_series",
    "chebyshev.chebyshev",
    "thresholds.thresholds",
    "majorants.majorants",
    "generalisation.generalisation",
    "formulas.sides",
    "inversion.inversion",
    "rewriting.factoring",
    "contraposition.contraposition",
    "monotonicity.turning_point",
    "splitting.first_values",
    "boxes.boxes",
    "arithmetic.harder_arithmetic",
)


DEEPEST = {
    "harder_arithmetic": 4,
    "taylor": 3,
    "induction": 3,
    "integrals": 3,
    "boxes": 2,
    "sizes": 2,
    "first_values": 2,
}
"""The depth past which a rule tries no harder, where that isn't 1."""


def all_rules() -> list[tuple[Rule, int]]:
    """Imported on use, since rules build on modules that import other rules."""
    places = (entry.split(".") for entry in ORDER)
    return [
        (getattr(import_module(f"{__name__}.{file}"), name), DEEPEST.get(name, 1))
        for file, name in places
    ]
