"""Logs as people keep them. The expected figures come from parsers written here, on tuples."""

import csv
import random
from collections import Counter
from itertools import permutations
from pathlib import Path
from statistics import fmean, pstdev

import numpy as np
import pandas as pd
import pytest

import lzproofs
from lzproofs import InputError
from lzproofs.errors import InputNote

LOGS = Path(__file__).parents[1] / "cases/logs"
MOVES = ("rock", "paper", "scissors")

pytestmark = pytest.mark.filterwarnings("ignore::lzproofs.errors.InputNote")


def expected(steps, order=1):
    """Steps, the thesis's phrases, LZ78's phrases, and U."""
    seen, visits, context, phrases, u = set(), Counter(), (), 0, 0
    known, word = set(), ()
    for step in steps:
        visits[context, step[0]] += 1
        u += (len(context) >= order) * visits[context, step[0]] ** -0.5
        if context in seen:
            context += (step,)
        else:
            seen.add(context)
            context, phrases = (), phrases + 1
        if (word := (*word, step)) not in known:
            known.add(word)
            word = ()
    return len(steps), phrases, len(known), pytest.approx(u)


def figures(result):
    last = (result if isinstance(result, dict) else result.to_json())["checkpoints"][-1]
    return last["t"], last["phrases"], last["lz78_phrases"], last["U"]


def by_group(result):
    return {tuple(group.by.values()): figures(group) for group in result}


def play(seed, rounds=60, moves=MOVES):
    chance = random.Random(seed)
    return [(chance.choice(moves), chance.choice(moves)) for _ in range(rounds)]


def swapped(steps):
    return [step[::-1] for step in steps]


@pytest.fixture
def saved(tmp_path):
    def save(text, rows=()):
        lines = [text, *(",".join(map(str, row)) for row in rows)]
        (tmp_path / "log.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "log.csv"

    return save


def test_interleaved_players(cli):
    command = ["measure", LOGS / "two-players-interleaved.csv", "--order", 1]
    command += ["--action", "choice", "--response", "bot_choice"]
    joined = cli(*command)
    assert joined.status == 2 and "line 3: trial 1 was already in line 2; give --by" in joined.err
    groups = cli(*command, "--by", "player", "--json").json["groups"]
    assert [group["by"] for group in groups] == [{"player": "p1"}, {"player": "p2"}]
    assert list(map(figures, groups)) == [expected([(move, move)] * 12) for move in "HT"]
    assert "p2" in cli(*command, "--by", "player").out
    assert figures(cli(*command, "--round", "none", "--json").json) == expected(["HH", "TT"] * 12)


@pytest.mark.parametrize("by", [["--by", "player"], ["--by", "game", "--by", "player"]])
def test_a_row_for_each_player(cli, by):
    path = LOGS / "row-per-player.csv"
    moves = [row["move"] for row in csv.DictReader(path.read_text().splitlines())]
    steps = list(zip(moves[::2], moves[1::2], strict=True))
    result = cli("measure", path, "--order", 1, "--action", "move", *by, "--json")
    assert list(map(figures, result.json["groups"])) == [expected(steps), expected(swapped(steps))]
    assert "the other player's row" in result.err


def test_a_missed_move(cli):
    result = cli("measure", LOGS / "missed-move.csv", "--order", 1, "--json")
    assert figures(result.json) == expected(["rp", "pr", "rp"])
    assert (result.json["missed"], result.json["actions"]) == (1, ["rock", "paper"])
    assert "1 round with a missed move, the first in line 3" in result.err


def test_one_row(cli):
    result = cli("measure", LOGS / "one-row.csv", "--order", 1, "--json").json
    assert figures(result) == expected("0120011220")
    assert figures(result)[1:3] == (5, 6)


@pytest.mark.parametrize(
    "text",
    [
        "0120011220",
        "RPSRRPPSSR\n",
        "```csv\n0,1,2,0,0,1,1,2,2,0\n```",
        "My games\n\n0,1,2,0,0,1,1,2,2,0",
        "Ann,R,P,S,R,R,P,P,S,S,R",
        "\n".join(["Games, 2024", "choice", *"RPSRRPPSSR"]),
        "0 1 2 0 0 1 1 2 2 0",
        "\n0;1;2;0;;0;1;1;NA;2;2;0;;\n",
        "[0, 1, 2, 0, 0, 1, 1, 2, 2, 0]",
        "\n".join("0120011220"),
        "\n".join(["move", *"RPSRRPPSSR"]),
        "\n".join(["Ann", *"0120011220"]),
        "\n".join(["action", *"0120011220"]),
        "\n".join(MOVES[int(move)] for move in "0120011220"),
    ],
)
def test_a_bare_sequence(saved, text):
    assert figures(lzproofs.measure(saved(text), 1)) == expected("0120011220")


def test_a_bare_sequence_in_python():
    moves = [0, 1, 2, 0, 0, 1, 1, 2, 2, 0]
    for stream in moves, np.array(moves), pd.Series([*moves, None]), [MOVES[m] for m in moves]:
        assert figures(lzproofs.measure(stream, 1)) == expected("0120011220")


@pytest.mark.parametrize("gap", ["", " ", "NA", "#N/A", "N/A", "NaN", "#VALUE!", "timeout"])
def test_a_missed_move_is_never_a_label(saved, gap):
    steps = play(0)
    rows = [(gap, "lizard"), *steps[:9], ("rock", gap), *steps[9:]]
    result = lzproofs.measure(saved("action,response", rows), 1, missed="timeout")
    assert (figures(result), result.missed) == (expected(steps), 2)
    assert set(result.actions) == set(result.responses) == set(MOVES)


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_long_log_with_odd_rows(tmp_path, quote, end):
    steps = play(0, 12_000)
    lines = [f"{quote}{action}{quote},{response}" for action, response in steps]
    lines[9000:9000] = ["rock", "rock,paper,", ",", "", "action,response"]
    (tmp_path / "t.csv").write_bytes(end.join(["action,response", *lines]).encode())
    with pytest.warns(InputNote, match="1 round with a missed move, the first in line 9002"):
        result = lzproofs.measure(tmp_path / "t.csv", 1, shuffles=0)
    assert figures(result) == expected([*steps[:9000], ("rock", "paper"), *steps[9000:]])


def test_a_word_that_may_be_a_missed_move_is_named(saved):
    with pytest.warns(InputNote, match="--missed=none"):
        assert lzproofs.measure(saved("action,response\na,x\nnone,x"), 1).last.t == 2


@pytest.mark.parametrize("game", ["game_id", "Pair", "couple_of_people", "opponent"])
def test_many_games_with_a_row_for_each_player(saved, game):
    rows, wanted = [], {}
    for number in range(5):
        steps = play(number, 40 + number)
        one, other = f"a{number}", f"b{number}"
        keys = (other, one) if game == "opponent" else (number, number)
        for t, (mine, theirs) in enumerate(steps):
            rows += [(t, keys[0], one, "NA" if t == 7 else mine)] * (t != 9)
            rows += [(t, keys[1], other, theirs)]
        kept = [step for t, step in enumerate(steps) if t not in (7, 9)]
        wanted |= {one: expected(kept), other: expected(swapped(kept))}
    by = [game, "who"] if game == "couple_of_people" else "who"
    path = saved(f"round_index,{game},who,move", sorted(rows, key=lambda row: row[2]))
    for stream in path, pd.read_csv(path):
        result = lzproofs.measure(stream, 1, action="move", by=by)
        assert {group.by["who"]: figures(group) for group in result} == wanted
        assert result.to_frame()["missed"].tolist() == [1] * 5 + [2] * 5


@pytest.mark.parametrize(("header", "players"), [("x", 3), ("bot_choice", 2), ("game", 2)])
def test_players_who_did_not_meet_are_not_paired(saved, header, players):
    rows = [(p, t, step[0], p) for p in range(players) for t, step in enumerate(play(p))]
    path = saved(f"subject,trial,choice,{header}", rows)
    with pytest.warns(InputNote, match="measured alone"):
        result = lzproofs.measure(path, 1, action="choice", by="subject")
    alone = {(str(p),): expected([step[:1] for step in play(p)]) for p in range(players)}
    assert by_group(result) == alone


@pytest.mark.parametrize("name", ["Period", "trial_number", "subsession.round_number", "Move no"])
def test_rounds_that_start_again(saved, name):
    rows = [("ann", game, t + 1, *s) for game in (1, 2) for t, s in enumerate(play(game))]
    path = saved(f"id,supergame,{name},action,response", rows)
    with pytest.raises(InputError, match=r"line 62: .* in line 2 for the same id.*\(supergame\)"):
        lzproofs.measure(path, 1, by="id")
    result = lzproofs.measure(path, 1, by=["id", "supergame"])
    assert by_group(result) == {("ann", str(game)): expected(play(game)) for game in (1, 2)}


def test_players_without_round_numbers_are_not_joined_in_silence(saved):
    with pytest.warns(InputNote, match="--by subject would give one for each"):
        lzproofs.measure(saved("subject,action,response\n1,a,x\n2,a,x"), 1)


def test_rows_are_sorted_only_on_request(saved):
    path = saved("round,action,response", [(t, *s) for t, s in enumerate(play(0))][::-1])
    with pytest.warns(InputNote, match="give --round round to sort"):
        assert figures(lzproofs.measure(path, 1)) == expected(play(0)[::-1])
    assert figures(lzproofs.measure(path, 1, round="round")) == expected(play(0))


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("Games\nWho,Move\na,b", {}, "columns are Who, Move. .*--action.*--response.*--by"),
        ("who,move", {}, "no column named action"),
        ("who,move\na,b", {"action": "move", "by": "player"}, "no column named player; its col"),
        ("who,move\na,b", {"action": "move", "response": "bot"}, "no column named bot; its col"),
        ("who,move\na,b\n,c", {"action": "move", "by": "who"}, "line 3: the who is missing"),
        ("who,move\nA,b\na,c", {"action": "move", "by": "who"}, "differ only in letter case"),
        ("who,move\na,b", {"action": "move", "response": "move"}, "must have two rows"),
        ("who,move\na,b", {"action": "move", "by": "move"}, "given twice"),
        ("action,response\na,NA", {}, "every round has a missed move"),
        ("Ann\n" + "rock\npaper\n" * 10, {}, "'Ann' occurs only at the start"),
        ("", {}, "it is empty"),
        ("action response\na x\na x", {}, "no column named action"),
        ("0,1,0,0,1,1,0\n1,1,0,1,0,0,0", {}, "no column named action"),
    ],
)
def test_what_cannot_be_read_is_explained(saved, text, options, cause):
    with pytest.raises(InputError, match=cause):
        lzproofs.measure(saved(text), 1, **options)


@pytest.mark.parametrize("labels", [1, 2, 7, 300])
def test_every_checkpoint(labels):
    steps = play(labels, 3000, range(labels))
    for point in lzproofs.measure(steps, 2).checkpoints:
        assert figures({"checkpoints": [point.to_json()]}) == expected(steps[: point.t], 2)


@pytest.mark.parametrize("labels", [2, 9])
def test_shuffled_steps_are_parsed_like_any_others(labels):
    steps = play(1, 500, range(labels))
    orders = np.random.default_rng(5).permuted(np.tile(np.arange(500), (4, 1)), axis=1)
    each = [expected([steps[t] for t in order]) for order in orders]
    shuffled = lzproofs.measure(steps, 1, shuffles=4, seed=5).shuffled
    assert shuffled["phrases"] == fmean(row[1] for row in each)
    assert shuffled["lz78_phrases"] == fmean(row[2] for row in each)
    assert shuffled["U"] == pytest.approx(fmean(row[3].expected for row in each))


def test_shuffles_estimate_the_mean_over_all_orders():
    every = [expected(order)[3].expected for order in permutations("aaabbbc")]
    shuffled = lzproofs.measure(list("aaabbbc"), 1, shuffles=4000).shuffled
    assert shuffled["U"] == pytest.approx(fmean(every), abs=4 * pstdev(every) / 4000**0.5)
    assert shuffled["sd"]["U"] == pytest.approx(pstdev(every), rel=0.1)
    assert lzproofs.measure(list("aaabbbc"), 1, shuffles=0).shuffled is None


@pytest.mark.parametrize(
    ("names", "written"),
    [
        (["stay", "go, now"], None),
        (["-1", "été"], None),
        *((["a", name], ["0", "1"]) for name in ("NA", "A", "Total", "=1+1", "none", "action")),
    ],
)
def test_a_trace_has_the_names_that_can_be_read_back(tmp_path, names, written):
    world = lzproofs.Environment(0, [[[0.5, 0.5]] * 2], [[0, 1]], names, ["x", "y"])
    run = lzproofs.run(world, steps=300, trace=tmp_path / "t.csv")[0].last
    result = lzproofs.measure(tmp_path / "t.csv", 0)
    assert (set(result.actions), set(result.responses)) == (set(written or names), {"x", "y"})
    assert (result.last.t, result.last.phrases, result.last.U) == (300, run.phrases, run.U)
