"""Stray quotes, rows of totals and second spellings never change a result in silence."""

from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest

import lzproofs
from lzproofs import MDP, InputError
from lzproofs.errors import InputNote

FAULTS = Path(__file__).parents[1] / "cases/faults"
HEADER = "state,action,next_state,probability,reward,note\n"
CLIMB = "{0},stay,{0},1,0.2,{2}\n{1},climb,rich,1,0,{3}\nrich,stay,rich,1,0.8,{4}\n"
TWINS = [
    ("poor", "Poor"),
    ("été", "ÉTÉ"),
    ("1", "1.0"),
    ("1000", "1e3"),
    ("0.5", ".50"),
    ("-1", "−1"),
    ("very poor", "very  poor"),
    ("very poor", "very\u00a0poor"),
    ("poor", "poor\u200b"),
    ("(0; 1)", "(0;1)"),
    ("poor", 'poor"'),
    ("poor", "poor."),
    ("poor", "\x1b[32mpoor\x1b[0m"),
]

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return tmp_path / "t.csv"

    return save


def gain(model, **options):
    return lzproofs.solve(model, exact=True, **options).gain[0]


def steps(stream, **options):
    return lzproofs.measure(stream, 0, **options).last.t


def test_the_commands_on_files_that_were_misread(cli):
    quote = cli("solve", FAULTS / "unclosed-quote.csv")
    assert quote.status == 2 and "line 2: a quote" in quote.err
    split = cli("solve", FAULTS / "state-in-two-cases.csv")
    assert split.status == 2 and "'poor' and 'Poor' differ only in letter case" in split.err
    one = cli("solve", FAULTS / "state-in-two-cases.csv", "--case", "ignore", "--exact", "--json")
    assert one.json["gain"] == ["4/5", "4/5"]
    log = cli("measure", FAULTS / "totals-row.csv", "--order", 0, "--json")
    assert log.json["checkpoints"][-1]["t"] == 3 and "line 5: this row of totals" in log.err


@pytest.mark.parametrize(
    ("notes", "line"),
    [
        (('"safe', "", ""), 2),
        (('"safe', "", '5"'), 2),
        (('"safe', '"bold"', ""), 2),
        (('"safe', '"bold', ""), 2),
        (("", "", '"end'), 4),
        (('"safe', "x" * 100_000, "x" * 100_000), 2),
    ],
    ids=range(6),
)
def test_a_quote_that_swallows_rows_is_refused(saved, notes, line):
    with pytest.raises(InputError, match=f"line {line}: a quote"):
        gain(saved(HEADER + CLIMB.format("poor", "poor", *notes).rstrip()))


@pytest.mark.parametrize("rows", ['a,"x\nb,y\n', '"a,x\nb",y\n', 'a,"x\nb,y"\na,x\n'])
def test_a_quote_that_swallows_steps_is_refused(saved, rows):
    with pytest.raises(InputError, match="line 3: a quote"):
        steps(saved("action,response\na,x\n" + rows))


@pytest.mark.parametrize(
    "note", ['"one, two\nand three, four"', '"safe" choice', '5"', '"a ""b"""']
)
def test_notes_may_hold_quotes_and_lines(saved, note):
    assert gain(saved(HEADER + CLIMB.format("poor", "poor", note, note, ""))) == Fraction(4, 5)


@pytest.mark.parametrize(("one", "other"), TWINS)
def test_two_spellings_of_a_state_are_not_guessed_at(saved, one, other):
    path = saved(HEADER + CLIMB.format(one, other, "", "", ""))
    with pytest.raises(InputError, match=r"the states .* differ only in"):
        gain(path)
    assert (gain(path, case="ignore"), gain(path, case="keep")) == (Fraction(4, 5), Fraction(1, 5))


@pytest.mark.parametrize(("one", "other"), TWINS)
def test_two_spellings_of_a_move_are_not_guessed_at(saved, one, other):
    frame = pd.DataFrame({"action": ["a", "a"], "response": [one, other]})
    for stream in saved(f"action,response\na,{one}\na,{other}\n"), frame:
        with pytest.raises(InputError, match=r"the responses .* differ only in"):
            steps(stream)
        assert lzproofs.measure(stream, 0, case="ignore").responses == [one]
        assert lzproofs.measure(stream, 0, case="keep").responses == [one, other]


def test_labels_from_python():
    def climb(one, other):
        rows = [(one, 0, one, 1, "0.2"), (other, 1, "rich", 1, 0), ("rich", 0, "rich", 1, "0.8")]
        return MDP.from_transitions(rows)

    assert gain(climb(1, 1.0)) == gain(climb((1, 2), (1.0, 2))) == Fraction(4, 5)
    with pytest.raises(InputError, match="differ only in spacing"):
        climb("poor", "poor ")
    assert lzproofs.measure([(1, 0), (1.0, 1), ("1", 0)], 0).actions == ["1"]


def test_states_that_cannot_be_one_are_kept_apart_with_a_note(saved):
    with pytest.warns(InputNote, match="'AA' and 'Aa' differ only in letter case"):
        assert gain(saved(HEADER + "AA,mate,Aa,1,1\nAa,mate,AA,1,0\n")) == Fraction(1, 2)


def test_labels_that_only_look_alike_need_no_word():
    names = ["1 11", "11 1", "s", "s'", "0/1", "0/2", "1,1", "1,10", "inf", "-1", "1"]
    assert lzproofs.measure([(name, "x") for name in names], 0).actions == names


@pytest.mark.parametrize(
    "text",
    [
        "round,action,response\n1,0,1\n2,1,0\nTOTAL:,1,0\n",
        "round,action,response\nTotal,1,1\n1,0,1\n2,1,0\n",
        "round,action,response\n1,a,x\nGame 1 total,1,1\n2,b,y\nSum,2,2\nMean,a,x\n",
        "action;response;date\na;x;2024-01-02\nb;y;2024-01-03\n2;2;Grand Total\n",
        "player,action,response\nann,a,x\nann,b,y\nTotal,,2\n",
    ],
)
def test_what_can_only_be_totals_is_left_out(saved, text):
    with pytest.warns(InputNote, match="row of totals was left out"):
        assert steps(saved(text)) == 2


@pytest.mark.parametrize(
    "text",
    [
        "action,response\na,x\nb,y\nTotal,2\n",
        "action,response\n0,1\nSum,1\n1,0\n",
        "player,action,response\nann,0,1\nann,1,0\nMean,0.5,0.5\n",
        "player,action,response\nann,0,1\nSubtotal,0,1\nbob,1,0\n",
        "round,action,response\n1,a,x\n2,b,y\n,2,2\n",
        "round,action,response\n1,1,1\n2,2,2\n3,2,1\nИтого,5,4\n",
    ],
)
def test_what_may_be_totals_is_refused(saved, text):
    with pytest.raises(InputError, match=r"looks like .*totals"):
        steps(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "action,response\nsum,x\ntotal,y\nmean,x\n",
        "action,response\nmax,1\nsum,0\nmax,1\n",
        "action,response\npart,1\ntotal,0\ntotal,1\n",
        "action,response,note\n0,1,\n1,0,a total mess\n1,1,\n",
        "level,action,response\neasy,0,1\naverage,1,0\nhard,1,1\n",
        "action,response\n0,0\n1,1\n2,2\n",
    ],
)
def test_data_is_not_taken_for_totals(saved, text):
    assert steps(saved(text)) == 3


def test_totals_are_no_state(saved):
    with pytest.warns(InputNote, match="line 3: this row of totals"):
        assert lzproofs.solve(saved(HEADER + "a,go,a,1,0.5\nTotal,,,1,0.5\n")).states == ["a"]
    with pytest.raises(InputError, match="line 3 looks like a row of totals"):
        gain(saved(HEADER + "1,1,1,1,0.5\nTotal,1,1,1,0.5\n"))
    assert gain(saved(HEADER + "a,go,total,1,0\ntotal,go,a,1,1\n")) == Fraction(1, 2)


@pytest.mark.parametrize("rows", ["-,-\n0,1\n1,0\n", "(move),[move]\na,x\nb,y\n"])
def test_units_are_no_move(saved, rows):
    with pytest.raises(InputError, match="looks like units"):
        steps(saved("action,response\n" + rows))
    assert steps(saved("action,response\n-,-\n+,+\n+,+\n")) == 3


def test_a_gap_among_numbers_is_named(saved):
    with pytest.warns(InputNote, match="the actions include '-', which counts as a move"):
        assert steps(saved("action,response\n0,1\n-,0\n1,1\n")) == 3


def test_a_second_header_is_no_move(saved):
    assert steps(saved("\ufeffaction,response\na,x\n" * 2)) == 2
    with pytest.raises(InputError, match="line 3: the header is repeated"):
        steps(saved("action,response\na,x\nresponse,action\nx,a\n"))
