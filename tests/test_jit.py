import subprocess
import sys

CALLER = """
from callee import number
from lzproofs.jit import kernel

@kernel
def call():
    return number()

print(call(), sum(call.stats.cache_hits.values()))
"""
CALLEE = "from lzproofs.jit import inline\n\n@inline\ndef number():\n    return {}\n"


def test_the_cache_is_used_until_a_callee_is_edited(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)

    def call(number):
        (tmp_path / "callee.py").write_text(CALLEE.format(number))
        command = [sys.executable, "-B", "caller.py"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert [call(1), call(1), call(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_our_cached_kernels_load_without_the_compiler():
    script = (
        "import sys, lzproofs; print(lzproofs.forecast('rps', steps='1e6', rough=True).U);"
        "print('numba.np.arraymath' in sys.modules)"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-B", "-c", script], text=True).split()
        for _ in range(2)
    )
    assert second == [first[0], "False"]
