"""Searching for laws of the random variables under which a claim is false or undefined.

reading, bounds     what is to be chosen, and the hypotheses as bounds on it
designs, schedule   ways to build random variables from free numbers, and their order
genes, outcomes     those numbers, and the outcomes over which a mean is taken
floats, trials      the margin of a claim, and its minimisation and rounding
witnesses           exact definitions from the rounded numbers
confirming, showing the kernel's theorem, and the counterexample as tables
"""

from lzproofs.verify.refuters.laws.searching import find, recalled, tested

__all__ = ["find", "recalled", "tested"]
