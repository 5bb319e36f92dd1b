"""The data of the report, computed in parts that are saved as JSON."""

from lzproofs.studies.report_data.parts import PARTS
from lzproofs.studies.report_data.plan import Plan, make_plan

__all__ = ["PARTS", "Plan", "make_plan"]
