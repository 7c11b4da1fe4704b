import subprocess
import sys

import yaml

from handforest import evaluate
from handforest.datasets.demo import write_dataset


def test_a_forest_trains_on_the_shipped_locator_without_pytorch(tmp_path):
    write_dataset(tmp_path, 10)
    forest = {"trees": 2, "patch_size": 8, "shrink": 1, "patches": 20000}
    recipe = {"method": "hands", "sets": ["colour/train"], "frames": 24, "memory": 200, "forest": forest}
    (tmp_path / "own.yaml").write_text(yaml.safe_dump(recipe))
    script = "import sys, handforest; handforest.train('own.yaml'); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    own, shipped = (
        evaluate(tmp_path / "colour/train", model)[0] for model in (tmp_path / "own.hforest", "hands")
    )
    assert own.f > shipped.f - 3
