"""The claim language: its trees, its parser and its printer."""

# ruff: noqa: F401, F403

from lzproofs.verify.language.limits import constant_value
from lzproofs.verify.language.parser import parse
from lzproofs.verify.language.printing import to_text
from lzproofs.verify.language.statement import Definition, Hint, Limit, Sequence, Sort, Statement
from lzproofs.verify.language.tree import *
