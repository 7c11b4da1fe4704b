import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from PIL import Image

from handforest.data.labels import is_hand
from handforest.errors import Cancelled


@pytest.fixture(scope="module")
def train_locator(torch):
    from handforest.methods.hands.training.locator.train import train_locator

    return train_locator


def test_a_stopped_run_resumes_to_the_same_file(train_locator, recipe, data, tmp_path):
    steps = []

    def stop(task, done, total):
        if task.endswith("student") and done == 5:
            raise Cancelled

    def record(task, done, total):
        if task.startswith("Training"):
            steps.append((task.split()[-1], done))

    with pytest.raises(Cancelled):
        train_locator(recipe, data, tmp_path, 0, stop)
    resumed = train_locator(recipe, data, tmp_path, 0, record)

    assert steps == [("student", 5), ("student", 6)]
    assert resumed == train_locator(recipe, data, tmp_path / "straight", 0)


def test_it_learns_and_does_not_resume_from_another_recipe(train_locator, recipe, data, tmp_path):
    train_locator(recipe, data, tmp_path, 0)
    student = recipe.student.model_copy(update={"steps": 60, "batch": 8, "tight_batch": 0, "settling": 0})
    steps = []
    longer = recipe.model_copy(update={"student": student, "checkpoint_every": 100})
    file = train_locator(longer, data, tmp_path, 0, lambda task, done, _: steps.append((task, done)))
    assert ("Training the locator: student", 1) in steps

    rgb, labels = (np.array(Image.open(data / f"set/{kind}/0.png")) for kind in ("images", "labels"))
    hand = onnxruntime.InferenceSession(file).run(["maps"], {"image": rgb[None]})[0][0, 0]
    cells = labels[4::8, 4::8]
    assert hand[is_hand(cells)].mean() > 2 * hand[cells == 0].mean()


def test_the_recipe_needs_no_torch():
    code = "import sys, handforest.methods.hands.training.locator.recipe; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
