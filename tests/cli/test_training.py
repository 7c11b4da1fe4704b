import csv

import pytest
from PIL import Image

from handforest_app.cli.main import main
from scenes import write_blobs, write_recipe


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_blobs(tmp_path / "blobs")
    write_blobs(tmp_path / "=val", 3, seed=50)
    write_recipe(tmp_path / "blob.yaml")

    def run(line):
        monkeypatch.setattr("sys.argv", ["handforest", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().out

    return run


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_train_then_eval_then_list(run, home):
    assert run(f"train blob.yaml --out {home}/models/mine.hforest")[0] == 0
    code, printed = run("eval =val --model mine --worst worst.png")
    name, frames, f, *_ = printed.splitlines()[1].split()
    assert (code, name, frames) == (0, "=val", "3") and float(f) > 90
    assert Image.open("worst.png").getcolors() is None  # a picture, not a blank
    assert {"hands", "paper", "depth", "mine"} <= {line.split()[0] for line in run("models")[1].splitlines()}


def test_eval_sweeps(run, tmp_path, blob_model):
    sweeps = "--sweep trees=1,3 --sweep scales=1,[0.7,1] --sweep k=-1"
    line = f"eval =val --model {blob_model.path} {sweeps} --report r"
    assert run(line)[0] == 0
    table = rows(tmp_path / "r/scores.csv")
    assert [(row["trees"], row["scales"]) for row in table] == [
        ("1", "1"),
        ("1", "0.7+1"),
        ("3", "1"),
        ("3", "0.7+1"),
    ]
    assert len({row["F"] for row in table}) == 4
    assert (table[0]["set"], table[0]["k"]) == ("'=val", "-1")
    assert {path.stem for path in tmp_path.glob("r/*.png")} == {
        "f-against-time",
        "precision-recall",
        "confusion",
    }


def test_training_sweeps(run, tmp_path):
    assert (
        run("train blob.yaml --sweep forest.patch_size=2,8 --sweep only=null,thumb --test =val --report r")[0]
        == 0
    )
    table = rows(tmp_path / "r/scores.csv")
    assert [bool(row["F palm"]) for row in table] == [True, False, True, False]
    assert all(float(row["F thumb"]) > 80 for row in table)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("eval blobs --sweep depth=1", "cannot sweep depth"),
        ("eval blobs --sweep trees=99", "trees"),
        ("eval missing", "missing: no such dataset"),
        ("train missing.yaml", "missing.yaml: No such file"),
        ("train blob.yaml --sweep forest.size=2 --test blobs --report r", "unknown key 'forest.size'"),
        ("teach blobs --out paper.hforest", "shipped"),
    ],
)
def test_a_fault_is_one_line(run, line, cause):
    message, _ = run(line)
    assert cause in message and "\n" not in message
