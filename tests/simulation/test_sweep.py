import csv
import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import lzproofs
from lzproofs.environments import load_environment
from lzproofs.errors import InputError
from lzproofs.simulation import runs as runs_module
from lzproofs.simulation.batch import Batch
from lzproofs.simulation.sweep import load_sweep, local, run_study, store
from lzproofs.simulation.sweep.study import load_study

STUDY = {
    "environments": ["rps", "random:order=1,seed=3"],
    "seeds": 3,
    "steps": [100, 20_000],
    "settings": {"bonus": ["default", 0.5]},
}
SMALL = {"environments": "rps", "seeds": 2, "steps": 100}

# Algorithm 1 under another name. The environment's variables make it fail or wait at one seed.
AGENT = """
import os, time
from dataclasses import replace
from pathlib import Path
from lzproofs.agents import lz_q
from names import NAME

def start(task, **settings):
    if str(task.seed) == os.environ.get("FAIL_AT"):
        raise RuntimeError("planted")
    gate = Path(os.environ.get("GATE", "none"))
    if task.seed == 2 and gate.with_suffix(".shut").exists():
        gate.write_text(str(os.getpid()))
        while gate.with_suffix(".shut").exists():
            time.sleep(0.02)
    return lz_q.start(task, **settings)

AGENT = replace(lz_q.AGENT, name=NAME, start=start)
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(AGENT)
    (tmp_path / "names.py").write_text('NAME = "mine"')
    path = tmp_path / "study.toml"
    path.write_text('environments = "rps"\nagents = "mine.py"\nseeds = 5\nsteps = [50, 20000]\n')
    return path


def table(folder):
    return (folder / "results.csv").read_bytes()


def records(folder):
    return sorted((folder / "runs").glob("*.json"))


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def test_a_seed_gives_the_same_run_alone_and_on_any_number_of_workers(tmp_path):
    one, two = (run_study(STUDY, tmp_path / str(n), workers=n) for n in (1, 2))
    assert table(one.folder) == table(two.folder)
    assert (one.ran, len(one.cells)) == (24, 8)
    for cell in two.cells:
        settings = {} if cell.variant == "defaults" else {"bonus": 0.5}
        alone = lzproofs.run(cell.environment, steps=cell.steps, seed=2, **settings)
        assert cell[2] == alone[0]
        assert cell.settings == alone.settings


def test_long_runs_are_interleaved_and_give_the_same_runs(tmp_path, monkeypatch):
    study = {"environments": "random:actions=5", "seeds": [0, 7, 3], "steps": 20_000}
    run_study(study, tmp_path / "alone")
    widths, finish = [], Batch.finish
    monkeypatch.setattr(runs_module, "LONG_RUN", 20_000)
    monkeypatch.setattr(Batch, "finish", lambda b: (widths.append(len(b.runs)), finish(b)))
    run_study(study, tmp_path / "together", workers=1)
    assert widths == [2, 1]
    assert table(tmp_path / "alone") == table(tmp_path / "together")


def test_large_runs_go_one_at_a_time(monkeypatch):
    [setup] = load_study(SMALL | {"steps": 20_000}).setups
    going, most, finish = [], [], Batch.finish

    def counted(batch):
        going.append(batch)
        time.sleep(0.02)
        most.append(len(going))
        finish(batch)
        going.remove(batch)

    monkeypatch.setattr(Batch, "finish", counted)
    monkeypatch.setattr(local, "bytes_per_run", lambda job, enough: 6e8)
    local.Pool(4, 10**9, lambda *_: None).play([(setup, range(4))])
    assert most == [1] * 4


def test_a_run_that_outgrows_its_share_is_given_all_the_memory(monkeypatch):
    [setup], outcomes = load_study(SMALL | {"steps": 20_000}).setups, []
    monkeypatch.setattr(local, "bytes_per_run", lambda job, enough: 1)
    local.Pool(64, 10**6, lambda *given: outcomes.append(given[2])).play([(setup, [0])])
    assert outcomes == lzproofs.run("rps", steps=20_000).runs


def test_only_what_changed_is_run_again(tmp_path, mine):
    out, study = tmp_path / "out", SMALL | {"environments": tmp_path / "e.json"}
    load_environment("random:seed=1").save(tmp_path / "e.json")
    first = run_study(study, out)
    again = run_study(study, out)
    assert (first.ran, again.ran, again.reused) == (2, 0, 2)
    assert again.cells == first.cells
    assert run_study(study | {"seeds": 3}, out).ran == 1
    assert run_study(study | {"settings": {"horizon": 3}}, out).ran == 2
    load_environment("random:seed=2").save(tmp_path / "e.json")
    assert run_study(study, out).ran == 2
    assert [run_study(mine, out).ran for _ in range(2)] == [10, 0]
    (tmp_path / "mine.py").write_text(AGENT + "\nCHANGED = True\n")
    assert run_study(mine, out).ran == 10
    (tmp_path / "names.py").write_text('NAME = "mine"  # edited')
    assert run_study(mine, out).ran == 10


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:200],
        lambda text: "[]",
        lambda text: "{}",
        lambda text: text.replace('"t": 50', '"t": 51'),
    ],
)
def test_a_damaged_record_is_run_again(tmp_path, damage):
    run_study(SMALL, tmp_path)
    before, record = table(tmp_path), records(tmp_path)[0]
    record.write_text(damage(record.read_text()))
    assert run_study(SMALL, tmp_path).ran == 1
    assert table(tmp_path) == before


def test_a_sweep_stored_by_the_first_release_opens_whole(tmp_path):
    stored = Path(__file__).parents[1] / "cases" / "sweep-format-1"
    opened = load_sweep(stored)
    assert opened.to_csv().splitlines() == table(stored).decode().splitlines()
    assert opened.cells[0].runs == lzproofs.run("rps", steps=1000, seeds=2).runs
    shutil.copytree(stored, tmp_path / "copy")
    assert run_study(stored / "study.toml", tmp_path / "copy").rows() == opened.rows()
    for path in [stored / "results.csv", *records(stored)]:
        assert (tmp_path / "copy" / path.relative_to(stored)).read_bytes() == path.read_bytes()


def test_runs_from_before_and_after_an_edit_are_kept_apart(tmp_path):
    study = SMALL | {"environments": tmp_path / "e.json"}
    for seed, lengths in (1, [50, 100]), (2, [100, 200]):
        load_environment(f"random:seed={seed}").save(tmp_path / "e.json")
        last = run_study(study | {"steps": lengths}, tmp_path)
    cells = load_sweep(tmp_path).cells
    first, second = "defaults (revision 1)", "defaults (revision 2)"
    labels = [(cell.variant, cell.steps) for cell in cells]
    assert labels == [(first, 50), (first, 100), (second, 100), (second, 200)]
    assert [cell.runs for cell in cells[2:]] == [cell.runs for cell in last.cells]

    for path in records(tmp_path):  # as the first release wrote them
        record = json.loads(path.read_text())
        del record["revision"], record["checksum"]
        path.write_text(store._sealed(json.dumps(record)[:-1]))
    assert len({cell.variant for cell in load_sweep(tmp_path).cells}) == 4


def test_a_newer_format_is_refused(tmp_path):
    run_study(SMALL, tmp_path)
    record = records(tmp_path)[0]
    stored = json.loads(record.read_text())
    assert (stored["format"], stored["version"]) == (1, lzproofs.__version__)
    record.write_text(text := json.dumps(stored | {"format": 2}))
    with pytest.raises(InputError, match=r"format 2.*upgrade"):
        run_study(SMALL, tmp_path)
    assert record.read_text() == text


def test_the_users_files_are_kept(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    for _ in range(2):
        assert run_study(SMALL, tmp_path).files == [tmp_path / "results-2.csv"]
    assert table(tmp_path) == b"mine"
    (tmp_path / "results-2.csv").write_text("annotated")
    run_study(SMALL, tmp_path)
    assert (tmp_path / "results-2-edited.csv").read_text() == "annotated"
    assert (tmp_path / "results-2.csv").read_text().startswith("environment,")


def test_one_failed_run_does_not_stop_the_rest(tmp_path, mine, monkeypatch, cli):
    monkeypatch.setenv("FAIL_AT", "0")
    done = cli("sweep", mine, "--out", tmp_path / "out", "--json")
    assert (done.status, done.json["ran"]) == (1, 8)
    assert [each["seed"] for each in done.json["failures"]] == [0, 0]
    assert all("RuntimeError: planted" in each["error"] for each in done.json["failures"])
    assert "planted" in done.err
    monkeypatch.delenv("FAIL_AT")
    assert run_study(mine, tmp_path / "out").ran == 2


def test_names_stay_text_in_the_table(tmp_path):
    world = load_environment("rps")
    world.name = '=HYPERLINK("x"),\n<b>'
    result = run_study(SMALL | {"environments": [world, load_environment("rps")]}, tmp_path)
    with (tmp_path / "results.csv").open(newline="") as file:
        assert next(csv.DictReader(file))["environment"] == f"'{world.name}"
    assert result.to_frame(last=True)["environment"][0] == world.name
    assert "<b>" not in result._repr_html_()


def test_a_sweep_killed_with_sigkill_ends_with_the_same_table(tmp_path, mine, monkeypatch):
    run_study(mine, tmp_path / "calm")
    gate, out = tmp_path / "gate", tmp_path / "killed"
    gate.with_suffix(".shut").touch()
    monkeypatch.setenv("GATE", str(gate))
    with subprocess.Popen([sys.executable, "-m", "lzproofs", "sweep", mine, "--out", out]) as sweep:
        try:
            wait_for(gate.exists)
        finally:
            sweep.send_signal(signal.SIGKILL)
    gate.with_suffix(".shut").unlink()
    resumed = run_study(mine, out)
    assert (resumed.reused, resumed.ran) == (2, 8)
    assert table(out) == table(tmp_path / "calm")


def test_an_interrupted_sweep_leaves_no_worker_running(tmp_path):
    def interrupt(done, total):
        if done > 100:
            raise KeyboardInterrupt

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        run_study(SMALL | {"steps": [50, 9e6], "seeds": 2}, tmp_path, progress=interrupt)
    wait_for(lambda: threading.active_count() <= before)
    assert [cell.steps for cell in load_sweep(tmp_path).cells] == [50]


def test_dask_gives_the_same_table_though_a_worker_is_lost(tmp_path, mine, monkeypatch):
    distributed = pytest.importorskip("distributed")
    load_environment("random:seed=1").save(tmp_path / "e.json")
    mine.write_text(mine.read_text().replace('"rps"', '["e.json", "riverswim"]'))
    run_study(mine, tmp_path / "calm")
    gate = tmp_path / "gate"
    gate.with_suffix(".shut").touch()
    monkeypatch.setenv("GATE", str(gate))

    def lose_a_worker():
        wait_for(lambda: gate.exists() and gate.read_text())
        (tmp_path / "e.json").unlink()  # the workers must do without our files
        (tmp_path / "mine.py").unlink()
        (tmp_path / "names.py").unlink()
        pid = int(gate.read_text())
        [lost] = [nanny for nanny in cluster.workers.values() if nanny.pid == pid]
        lost.process.process._process.kill()
        killed.append(pid)
        gate.with_suffix(".shut").unlink()

    killed = []
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",  # where its plain HTTP routes listen
        scheduler_kwargs={"dashboard": False},
        local_directory=tmp_path / "dask",
    ) as cluster:
        threading.Thread(target=lose_a_worker, daemon=True).start()
        result = run_study(mine, tmp_path / "out", scheduler=cluster.scheduler_address)
    assert killed
    assert (result.ran, result.failures) == (20, [])
    assert table(tmp_path / "out") == table(tmp_path / "calm")


def test_a_cluster_with_no_workers_says_so_and_waits_for_one(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    notes = []
    with distributed.LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=tmp_path / "dask",
    ) as cluster:
        monkeypatch.setattr(
            "lzproofs.simulation.sweep.cluster.note",
            lambda text: (notes.append(text), cluster.scale(1)),
        )
        result = run_study(SMALL, tmp_path / "out", scheduler=cluster)
    assert (result.ran, len(notes)) == (2, 1) and "no workers" in notes[0]


def test_a_scheduler_without_dask_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"lzproofs\[dask\]"):
        run_study(SMALL, tmp_path, scheduler=object())


def test_a_folder_can_be_moved(tmp_path):
    run_study(SMALL, tmp_path / "here")
    shutil.move(tmp_path / "here", tmp_path / "there")
    assert run_study(SMALL, tmp_path / "there").reused == 2
