"""Searching for laws of the random variables under which a claim is false or undefined.

    reading                 what is to be chosen
    outright                the point, if the hypotheses leave no choice
    bounds, assigning       the hypotheses as bounds on it
    designs, schedule       ways to build random variables from free numbers, and their order
    genes, outcomes         those numbers, and the outcomes over which a mean is taken
    floats, margins         by how much a claim holds
    trials, searching       minimising that, for one design and for each in turn
    witnesses, confirming   exact definitions from rounded numbers, and the kernel's theorem
    showing, tables         the counterexample, written up

Floats only guide. A verdict rests on the step `average`.
"""

from lzproofs.verify.refuters.laws.searching import find, recalled, tested

__all__ = ["find", "recalled", "tested"]
