"""A short run of `benchmarks/soak.py`."""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def test_a_short_soak_leaves_nothing_behind(qapp):
    command = [sys.executable, BENCHMARKS / "soak.py", "--rounds", "3", "--actions", "8", "--seed", "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(action in done.stdout for action in ("teach", "export", "drop stream", "correct", "reopen"))


def test_growth_is_told_from_a_cache_that_fills():
    script = """from soak import report
filling = [[700 + 50 * min(at, 4), 340, 900, 19, 11, 464, 3] for at in range(15)]
leaking = [[700 + 20 * at, 340 + 4 * at, 900, 19, 11 + at, 464, 3] for at in range(15)]
assert report(filling) == [] and report(leaking) == ["Memory, MB", "Heap in use, MB", "Open files"]"""
    subprocess.run([sys.executable, "-c", script], cwd=BENCHMARKS, check=True)
