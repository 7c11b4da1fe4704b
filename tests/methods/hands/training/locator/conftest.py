import os

import cv2
import numpy as np
import pytest
from PIL import Image

from handforest.data.labels import Part, write_labels
from handforest.methods.hands.training.locator.recipe import LocatorRecipe


@pytest.fixture(scope="session")
def torch():
    """PyTorch is an extra that most installs lack, but CI must not skip these tests."""
    if os.environ.get("CI"):
        return __import__("torch")
    pytest.importorskip("timm")
    return pytest.importorskip("torch")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Orange hands on blue, with a forearm and an unlabelled upper arm; a clip; and four panoramas."""
    root, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    for folder in ("set/images", "panoramas"):
        (root / folder).mkdir(parents=True)
    clip = cv2.VideoWriter(str(root / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (96, 64))
    for index in range(6):
        labels, x = np.zeros((64, 96), np.uint8), rng.integers(8, 60)
        for row, part in enumerate((Part.FINGER, Part.PALM, Part.HAND, Part.FOREARM, Part.UNKNOWN), 1):
            labels[10 * row : 10 * row + 10, x : x + 28] = part
        rgb = np.where(labels[..., None], (220, 150, 110), (30, 70, 160)).astype(np.uint8)
        Image.fromarray(rgb).save(root / f"set/images/{index}.png")
        write_labels(root / f"set/labels/{index}.png", labels)
        clip.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
    clip.release()
    for index, colour in enumerate(("red", "green", "blue", "navy")):
        Image.new("RGB", (64, 32), colour).save(root / f"panoramas/{index}.png")
    return root


@pytest.fixture(scope="session")
def recipe():
    stage = {"steps": 2, "batch": 4, "learning_rate": 0.01}
    widths = {"stride2": 8, "stride4": 8, "inner8": 16, "stride8": 16}
    widths |= {"inner16": 16, "stride16": 16, "inner32": 16, "stride32": 16}
    return LocatorRecipe.check(
        {
            "area": 96 * 64,
            "sets": {"set": 10},
            "videos": {"patterns": ["*.avi"], "every": 3, "weight": 0.1},
            "panoramas": {"folder": "panoramas", "count": 6, "weight": 1},
            "textures": {"count": 6, "weight": 0.5},
            "stored_size": 64,
            "crop": 64,
            "tight_crop": 64,
            "widths": widths,
            "n_features": 16,
            "teacher_backbone": "test_vit",
            "pretrained": False,
            "teacher": stage,
            "thinning": stage,
            "student": stage | {"steps": 6, "tight_batch": 2, "settling": 0.5},
            "checkpoint_every": 2,
        }
    )


@pytest.fixture
def bank(torch, recipe, data):
    from handforest.methods.hands.training.locator.bank import load_bank

    return load_bank(recipe, data, 0, torch.device("cpu"), lambda *_: None)
