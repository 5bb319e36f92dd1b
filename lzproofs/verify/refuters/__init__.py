"""Searching for a point where a statement is false or undefined, and confirming it exactly."""

from lzproofs.verify.refuters.point_search import PointSearch
from lzproofs.verify.refuters.probe import Finding

__all__ = ["Finding", "PointSearch"]
