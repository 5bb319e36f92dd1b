"""The facts that the search states of atoms are true, and cost no replay."""

from fractions import Fraction
from itertools import combinations, product

from lzproofs.verify import library
from lzproofs.verify.kernel.terms import has_value
from lzproofs.verify.language import tree as t
from lzproofs.verify.provers.lemmas.elementary import term
from lzproofs.verify.provers.solver.atom_facts import of_atom, of_pair

from .counterexamples import truth

ATOMS = """log(x); log(y); exp(x); exp(y); x^y; x^(y + 2); (x + 1)^y; sin(x); cos(x); atan(x);
    abs(x); min(x, y); floor(x); floor(y); x!; y!; binomial(x, y);
    sum(1/i, i, x, y); prod(i, i, x, y)"""
VALUES = [-2, 0, Fraction(1, 2), 3]


def is_false_somewhere(facts, *atoms):
    for x, y in product(VALUES, repeat=2):
        point = {"x": x, "y": y}
        if truth(has_value(sum(atoms)), point) == 1 and not truth(t.all_of(facts), point):
            return True
    return False


def test_the_facts_hold_where_their_atoms_are_defined(monkeypatch):
    monkeypatch.delattr(library, "derived")
    atoms = [term(each) for each in ATOMS.split(";")]
    for atom in atoms:
        facts = list(of_atom(atom, atom, 2))
        assert facts and not is_false_somewhere(facts, atom)
        assert is_false_somewhere(list(of_atom(atom, atom - 100, 2)), atom)
    for first, second in combinations(atoms, 2):
        facts = list(of_pair(first, first, second, second, 2))
        assert not is_false_somewhere(facts, first, second)
