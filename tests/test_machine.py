import os
import subprocess
import sys
import threading

import pytest

from lzproofs import machine

V1, V2 = "4:memory:/pod/job\n2:cpu,cpuacct:/pod/job\n0::/\n", "0::/pod/job\n"


@pytest.fixture
def container(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64), raising=False)
    monkeypatch.setattr(machine, "_MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)

    def make(memberships, files):
        for name, content in (files | {"cgroup": memberships}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(str(content))

    return make


@pytest.mark.parametrize(
    ("memberships", "files", "cores"),
    [
        (V2, {"pod/job/cpu.max": "max 100000"}, 64),
        (V2, {"pod/job/cpu.max": "max 100000", "pod/cpu.max": "250000 100000"}, 3),
        ("0::/\n", {"cpu.max": "10000 100000"}, 1),
        (V1, {"cpu/cpu.cfs_quota_us": 200000, "cpu/cpu.cfs_period_us": 100000}, 2),
        (V1, {"cpu/pod/job/cpu.cfs_quota_us": -1, "cpu/pod/job/cpu.cfs_period_us": 100000}, 64),
    ],
)
def test_a_cpu_quota_counts(container, memberships, files, cores):
    container(memberships, files)
    assert machine.cores() == cores


@pytest.mark.parametrize(
    ("memberships", "folder", "limit", "used", "cache"),
    [
        (V2, "pod/memory", "max", "current", "inactive_file"),
        (V1, "memory/pod/job/memory", "limit_in_bytes", "usage_in_bytes", "total_active_file"),
    ],
)
def test_a_memory_limit_counts_less_what_is_used(
    container, memberships, folder, limit, used, cache
):
    files = {limit: 9000, used: 5000, "stat": f"anon 4700\n{cache} 300\n"}
    container(memberships, {f"{folder}.{name}": content for name, content in files.items()})
    assert machine.free_memory() == 4300


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
@pytest.mark.parametrize("flag", ["-v", "-d"])
def test_ulimit_counts(flag):
    code = "from lzproofs.machine import free_memory; print(free_memory())"
    command = ["sh", "-c", f'ulimit {flag} 200000; exec "$0" -c "$1"', sys.executable, code]
    assert 10**7 < int(subprocess.check_output(command)) < 200000 * 1024


def test_the_callers_other_threads_are_not_on_the_clock():
    def work():
        while machine.cpu_time() < 0.1:
            pass

    started, other = machine.cpu_time(), threading.Thread(target=work)
    other.start()
    other.join()
    assert machine.cpu_time() - started < 0.05
