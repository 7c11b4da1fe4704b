import os
import subprocess
import sys
from importlib.metadata import version

from media import scene, write_video


def run(*arguments, cwd=None, **environment):
    command = [sys.executable, "-m", "handforest_app", *arguments]
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)


def test_it_tells_its_version():
    assert run("--version").stdout == f"handforest {version('handforest')}\n"


def test_a_mistyped_command_is_not_taken_for_a_source():
    assert "No such command 'exprot'" in run("exprot", "clip.mp4", "--out", "results").stderr
    assert "export.mp4: no such file" in run("export.mp4").stderr


def test_names_with_a_tilde_a_final_dot_or_letters_that_the_output_lacks(tmp_path):
    write_video(tmp_path / "~手..mp4", scene(2))
    done = run("export", "~手..mp4", "-o", "~out", "-f", "table", cwd=tmp_path, PYTHONIOENCODING="ascii")
    assert done.returncode == 0 and done.stdout.endswith("~\\u624b\n")
    assert (tmp_path / "~out" / "~手" / "hands.csv").exists()
