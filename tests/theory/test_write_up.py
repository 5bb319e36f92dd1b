import re
from pathlib import Path

from lzproofs.verify import Verdict, catalogue

PAGE = Path(__file__).parents[2] / "docs" / "bounding-u.md"


def test_the_page_gives_each_claim_the_verdict_that_the_catalogue_expects():
    expected = {claim.id: claim.expect for claim in catalogue()}
    section = PAGE.read_text(encoding="utf-8").split("## What the machine checks")[1]
    table = section.split("\n## ")[0]
    header, _, *rows = (line.split("|")[2:-1] for line in table.splitlines() if line[:1] == "|")
    listed = {
        name: Verdict(verdict.strip(" `"))
        for row in rows
        for verdict, cell in zip(header, row, strict=True)
        for name in re.findall("`(.+?)`", cell)
    }
    assert len(listed) > 40
    assert [name for name in listed if listed[name] != expected[name]] == []
