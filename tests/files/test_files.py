import os
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lzproofs import InputError
from lzproofs.files.documents import read_document
from lzproofs.files.numbers import exact_number, whole_number
from lzproofs.files.output import replacing, spreadsheet_text, write_text
from lzproofs.files.tables import open_table


@pytest.mark.parametrize("text", ["0.4", "2/5", " 2 / 5 ", "4e-1", "40%", ".4", 0.4])
def test_numbers_are_exact(text):
    assert exact_number(text, "p") == Fraction(2, 5)


@pytest.mark.parametrize("text", ["1e8", "100_000_000", "10^8", "10**8", "100,000,000", 1e8])
def test_counts_as_typed(text):
    assert whole_number(text, "steps") == 10**8


@pytest.mark.parametrize("text", ["nan", "inf", "1/0", "", "1e999999999", "9" * 5000, True])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(InputError):
        exact_number(text, "p")


def table_of(folder, text):
    (folder / "t.csv").write_bytes(text.encode())
    table = open_table(folder / "t.csv", ("next_state", "reward"))
    rows = list(table.rows())
    numbers = table.numbers({reward: line for line, (_, reward) in rows})
    return [(state, numbers[reward]) for _, (state, reward) in rows]


@pytest.mark.parametrize(
    "text",
    [
        "next_state,reward\né,0.25\n",
        "```csv\nnext_state,reward\né,0.25\n```\n",
        "\ufeffnext_state,reward\r\né,1/4\r\n",
        "next_state,reward\ré,25%\r",
        "Title; with, marks\n\nReward;Next State;note\n0,25;é;x\n;;\n",
        "sep=\t\nNextState\tREWARD\t\n e\u0301 \t 0.25\t\n",
        'next_state, reward\n"é", "0,25"\nnext_state,reward\n',
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    assert table_of(tmp_path, text) == [("é", Fraction(1, 4))]


def test_other_cells_tell_a_decimal_from_thousands(tmp_path):
    assert table_of(tmp_path, "next_state;reward\na;1,250\nb;0,5")[0][1] == Fraction(5, 4)
    with pytest.raises(InputError, match=r"line 2: '1\.250' could be"):
        table_of(tmp_path, "next_state;reward\na;1.250\nb;0,5")
    with pytest.raises(InputError, match="line 2: '1,000' could be"):
        table_of(tmp_path, "next_state;reward\na;1,000\nb;1,000,000")


@pytest.mark.parametrize("text", ["1,250.5", "1.250,5", "1\u00a0250,5", "1'250.5"])
def test_marks_of_thousands_that_can_be_nothing_else(tmp_path, text):
    assert table_of(tmp_path, f"next_state;reward\na;{text}") == [("a", Fraction(2501, 2))]


@given(st.text(',;"\n\r\0 a1./e-', max_size=30))
def test_any_table_is_read_or_refused(tmp_path_factory, body):
    try:
        rows = table_of(tmp_path_factory.getbasetemp(), "next_state,reward\n" + body)
    except InputError as error:
        assert "t.csv" in str(error)
    else:
        assert all(state == state.strip() != "" for state, _ in rows)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[" * 100_000, "nested too deeply"),
        (b'{"a": 1, "a": 2}', "'a' appears twice"),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b'{"a": 1,\n}', "line "),
    ],
)
def test_a_bad_document_is_named(tmp_path, content, cause):
    (tmp_path / "d.json").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_document(tmp_path / "d.json")


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "out").write_text("earlier")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "out") as scratch:
        scratch.write_text("half")
        raise ZeroDivisionError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_link_or_a_pipe_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("file")
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "file").read_text() == "new"

    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_text(tmp_path / "pipe", "new")
    assert os.read(reader, 10) == b"new"
    os.close(reader)


def test_text_is_never_a_formula():
    assert [spreadsheet_text(cell) for cell in ("=1+1", "rps", -2)] == ["'=1+1", "rps", -2]
