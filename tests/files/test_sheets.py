"""Every table reader takes what Excel saves."""

from fractions import Fraction

import pytest
import xlsxwriter

import lzproofs
from lzproofs import InputError
from lzproofs.errors import InputNote
from lzproofs.studies.series import read_series

MODEL = [
    ["state", "action", "next_state", "probability", "reward"],
    ["été", 1, "été", 0.1, 0.125],
    ["été", 1, "Größe €", 0.9, 0.125],
    ["Größe €", 1, "Größe €", 1, 0.7],
]


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for place, row in enumerate(rows):
                sheet.write_row(place + 1, 1, row)
    return path


@pytest.fixture(params=["utf-8", "utf-8-sig", "cp1252", "utf-16", "xlsx"])
def saved(request, tmp_path):
    def save(rows):
        if request.param == "xlsx":
            return write_workbook(tmp_path / "t.xlsx", Notes=[["Read me"]], Data=rows)
        separator = "\t" if request.param == "utf-16" else ";"
        text = "".join(separator.join(map(str, row)) + "\r\n" for row in rows)
        (tmp_path / "t.csv").write_bytes(text.encode(request.param))
        return tmp_path / "t.csv"

    return save


def test_a_model(saved):
    solution = lzproofs.solve(saved(MODEL), exact=True)
    assert (solution.states, solution.gain[0]) == (["été", "Größe €"], Fraction(7, 10))


@pytest.mark.filterwarnings("ignore:.*missed move")
def test_a_log(saved):
    result = lzproofs.measure(saved([["action", "response"], ["piña", 1], ["½", 2], ["", 3]]), 0)
    assert (result.actions, result.responses, result.missed) == (["piña", "½"], ["1", "2"], 1)
    assert lzproofs.measure(saved([[0, 1, 2, 0]]), 0).actions == ["0", "1", "2"]


def test_a_series(saved):
    series = read_series(saved([["agent", "T", "U"], ["é", 1000, 2.5], ["é", 10**13, 4]]), "U")
    assert (list(series["é"]["t"]), list(series["é"]["u"])) == ([1000, 10**13], [2.5, 4])


def test_utf_8_is_never_taken_for_anything_else(tmp_path):
    (tmp_path / "t.csv").write_text("action,response\n✊,✋\n", encoding="utf-8")
    assert lzproofs.measure(tmp_path / "t.csv", 0).actions == ["✊"]


def test_a_second_sheet_is_not_passed_over_in_silence(tmp_path):
    with pytest.warns(InputNote, match="only the sheet 'A' was read, though 'B'"):
        lzproofs.solve(write_workbook(tmp_path / "t.xlsx", A=MODEL, B=MODEL))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.drn", b"// a model\n@type: MDP\n@nr_states\n2\n", "is a Storm model"),
        ("m.txt", b"@type: MDP\n", "is a Storm model"),
        ("m.nm", b"const int N = 2;\n", "is a PRISM model"),
        ("m.mdp", b"mdp\r\nmodule a\r\n x: [0..1];\r\nendmodule\r\n", "is a PRISM model"),
        ("m.tra", b"2 2 2\n0 0 1 1\n1 0 0 1\n", "PRISM or Storm"),
        ("tiger.95.POMDP", b"# tiger\n", "Cassandra's format"),
        ("m.txt", b"discount: 0.95\nvalues: reward\n", "Cassandra's format"),
        ("m.csv", b"from,to\n1,2\n", "its columns are from, to"),
        ("m.xlsx", b"state,action\n", "not a workbook"),
        ("m.csv", b"\x81\x8d\xff", "not text in UTF-8, UTF-16 or Windows-1252"),
    ],
)
def test_other_files_are_named_for_what_they_are(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        lzproofs.solve(tmp_path / name)
