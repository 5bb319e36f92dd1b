import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from lzproofs.errors import InputError
from lzproofs.verify import Check, Claim, Property, Result, Verdict, check
from lzproofs.verify.running import allowance, pool
from lzproofs.verify.strategies import integers

PATIENCE = 120  # seconds, for what should happen at once


class Does(Check):
    def __init__(self, action):
        self.action = action

    def run(self, budget):
        self.action(budget)
        return Result(Verdict.PROVED, details={"pid": os.getpid()})


def doing(id, action, timeout=PATIENCE, **fields):
    return Claim(id, lambda: Does(action), timeout=timeout, **fields)


def hold_the_interpreter(budget):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sum(range(10**15))


def report_then(verdict, action):
    def act(budget):
        budget.report(Result(Verdict(verdict)))
        action(budget)

    return act


def crash(budget):
    os.kill(os.getpid(), signal.SIGKILL)


def test_trouble_in_one_claim_stops_no_other(capfd):
    findings = check(
        doing("hangs", hold_the_interpreter, timeout=0.2),
        doing("interim", report_then("supported", hold_the_interpreter), timeout=1),
        doing("crashes", report_then("supported", crash)),
        doing("refutes, then crashes", report_then("refuted", crash)),
        doing("exits", lambda budget: sys.exit(0)),
        doing("raises", lambda budget: 1 / 0),
        doing("prints", lambda budget: (print("noise"), os.write(1, b"noise"))),
        workers=2,
    )
    verdicts = ["unknown", "supported", "unknown", "refuted", "unknown", "unknown", "proved"]
    assert [result.verdict for result in findings.values()] == verdicts
    assert "time limit of 0.2 s" in findings["hangs"].reason
    assert "crashed" in findings["crashes"].details["error"]
    assert "ZeroDivisionError" in findings["raises"].details["error"]
    assert capfd.readouterr().out == ""


def test_time_off_the_processor_is_not_charged():
    def pause(budget):
        time.sleep(1)
        assert budget.seconds_left > 0.1

    result = check(doing("pauses", pause, timeout=0.2))["pauses"]
    assert result.verdict == "proved"
    assert result.seconds < 0.2


def test_threads_and_children_are_charged():
    def in_a_thread(budget):
        threading.Thread(target=sum, args=[range(10**15)]).start()
        time.sleep(PATIENCE)

    def in_a_child(budget):
        subprocess.run([sys.executable, "-c", "sum(range(10**15))"])

    def in_many_children(budget):
        while budget.seconds_left:
            subprocess.run([sys.executable, "-Sc", "pass"])

    actions = [in_a_thread, in_a_child, in_many_children]
    thread, child, children = check(*(doing(f.__name__, f, timeout=0.1) for f in actions)).values()
    assert thread.reason == child.reason == "stopped at the time limit of 0.1 s"
    assert children.verdict == "proved"


def test_loading_a_library_is_not_charged(tmp_path, monkeypatch):
    slow = "import time\nend = time.process_time() + 1\nwhile time.process_time() < end: pass"
    (tmp_path / "slow_library.py").write_text(slow)
    monkeypatch.syspath_prepend(tmp_path)

    def load(budget):
        import slow_library  # noqa: F401

        assert budget.seconds_left > 0.1

    result = check(doing("loads", load, timeout=0.2))["loads"]
    assert result.verdict == "proved"
    assert result.seconds < 0.2


def test_a_claim_that_only_waits_meets_the_backstop(monkeypatch):
    monkeypatch.setattr(allowance, "PATIENCE_SECONDS", 0.5)
    result = check(doing("waits", lambda budget: threading.Event().wait(), timeout=0.5))["waits"]
    assert result.verdict == "unknown"
    assert "after 1 s of waiting" in result.reason


def test_a_worker_stays_warm_and_is_gone_afterwards():
    slow_start = doing("a", id, timeout=1, warm_up=lambda: time.sleep(1.5))
    findings = check(slow_start, doing("b", id), workers=1)
    [pid] = {result.details["pid"] for result in findings.values()}
    assert not psutil.pid_exists(pid)


def test_a_claim_that_takes_too_much_memory_is_ended(monkeypatch):
    def hoard(budget):
        kept = []
        while len(kept) < 100:
            kept.append(b"x" * 10**7)
            time.sleep(0.01)
        time.sleep(PATIENCE)

    monkeypatch.setattr(pool, "shared_free_memory", lambda: 2 * 10**8)
    findings = check(doing("hoards", hoard), doing("next", id), workers=1)
    assert "out of memory" in findings["hoards"].details["error"]
    assert findings["next"].verdict == "proved"


def test_bad_input_in_a_worker_is_refused_in_the_caller():
    def refuse(budget):
        raise InputError("no such thing")

    with pytest.raises(InputError, match="no such thing"):
        check(doing("c", refuse))


SCRIPT_WITH_NO_MAIN_GUARD = """
import os
from lzproofs.verify import check, claim

@claim("hangs", timeout=600)
def hangs():
    print(os.getpid(), flush=True)
    sum(range(10**15))

check(hangs)
"""


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_parent(tmp_path, ending):
    (tmp_path / "script.py").write_text(SCRIPT_WITH_NO_MAIN_GUARD)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        worker = psutil.Process(int(parent.stderr.readline()))
        try:
            parent.send_signal(ending)
            parent.communicate(timeout=PATIENCE)  # the pipe stays open while the worker lives
        finally:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
    assert parent.returncode == -ending


def test_generated_cases_do_not_depend_on_what_the_worker_loaded_before(tmp_path, monkeypatch):
    def drawing(id, **fields):
        def checks():
            seen = []
            draws = {"n": integers(0, 10**6)}
            return Property(lambda n: not seen.append(n), draws, findings=lambda: {"seen": seen})

        return Claim(id, checks, timeout=PATIENCE, **fields)

    (tmp_path / "many_numbers.py").write_text(str(list(range(1000, 1500))))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    later = drawing("later", warm_up=lambda: __import__("many_numbers"))
    findings = check(drawing("first"), later, workers=1)
    assert findings["first"].details["seen"] == findings["later"].details["seen"]
    assert not (tmp_path / ".hypothesis").exists()
