from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from handforest.errors import ModelError
from handforest.model.archive import read_archive, write_archive
from handforest.model.store import load_model, model_path
from handforest.nets.runtime import Runtime

node = helper.make_node
PICTURE = np.full((32, 32, 3), 2, np.uint8)


def network(*nodes, outputs=("y",), **constants):
    """`nodes` go from x, the picture as (1, 3, H, W) floats, to the outputs."""
    start = [node("Transpose", ["image"], ["t"], perm=[0, 3, 1, 2]), node("Cast", ["t"], ["x"], to=1)]
    graph = helper.make_graph(
        [*start, *nodes],
        "test",
        [helper.make_tensor_value_info("image", TensorProto.UINT8, [1, "h", "w", 3])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def run(model, picture=PICTURE):
    return Runtime(model.SerializeToString(), "the net").run(picture)


def ones(*shape):
    return np.ones(shape, np.float32)


CONV = node("Conv", ["x", "w"], ["y"])


def test_a_plain_network_runs():
    assert (run(network(CONV, w=ones(4, 3, 1, 1)))[0] == 6).all()


def test_the_shipped_networks_pass():
    arrays = read_archive(model_path("hands"))[1]
    for name in ("locator.onnx", "reader.onnx"):
        assert Runtime(arrays[name].tobytes(), name).run(np.zeros((224, 224, 3), np.uint8))[0].size


def test_a_model_file_is_guarded_whatever_it_is_called(tmp_path):
    description, arrays = read_archive(Path(__file__).parents[1] / "model" / "formats" / "1-taught.hforest")
    looping = np.frombuffer(REFUSED["loop"][0].SerializeToString(), np.uint8)
    write_archive(tmp_path / "hands.hforest", description, arrays | {"locator.onnx": looping})
    with pytest.raises(ModelError, match=r"hands\.hforest: the locator uses the operator 'Loop'"):
        load_model(tmp_path / "hands.hforest")


def test_weights_in_another_file_are_not_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ones(12).tofile("mine.bin")
    model = network(CONV, w=ones(4, 3, 1, 1))
    [weights] = model.graph.initializer
    weights.ClearField("raw_data")
    weights.data_location = TensorProto.EXTERNAL
    weights.external_data.add(key="location", value="mine.bin")
    with pytest.raises(ModelError, match="the net uses ONNX's external_data"):
        run(model)


ONE = numpy_helper.from_array(ones(1))
TOO_MUCH = "far more memory or time"
REFUSED = {
    "loop": (network(node("Loop", ["", "", "x"], ["y"])), "operator 'Loop'"),
    "domain": (network(node("Relu", ["x"], ["y"], domain="com.microsoft")), "domain"),
    "subgraph": (network(node("Relu", ["x"], ["y"], body=network().graph)), "ONNX's g,"),
    "fill": (
        network(node("ConstantOfShape", ["s"], ["y"], value=ONE), s=np.int64([99, 99])),
        "constant that is too large",
    ),
    "resize": (network(node("Resize", ["x", "", "s"], ["y"]), s=np.float32([1, 1, 40, 40])), TOO_MUCH),
    "pad": (network(node("Pad", ["x", "p"], ["y"]), p=np.int64([0, 0, 0, 0, 0, 0, 2000, 2000])), TOO_MUCH),
    "work": (network(node("Conv", ["x", "w"], ["y"]), w=ones(500, 3, 7, 7)), TOO_MUCH),
    "arity": (network(node("Concat", ["x"] * 17, ["y"], axis=1)), "inputs to one operator"),
    "kernel": (network(CONV, w=ones(1, 3, 9, 9)), "kernel"),
    "pool": (network(node("MaxPool", ["x"], ["y"], kernel_shape=[30, 30])), "kernel"),
    "sized by pixels": (
        network(
            node("Slice", ["x", "a", "b"], ["four"]), node("Reshape", ["four", "n"], ["s"]),
            node("Resize", ["x", "", "s"], ["y"]),
            a=np.int64([0, 0, 0, 0]), b=np.int64([1, 1, 1, 4]), n=np.int64([4]),
        ),
        "size does not follow",
    ),
    "weights": (network(CONV, w=np.nan * ones(1, 3, 1, 1)), "weights are not numbers"),
    "overflow": (
        network(node("Relu", ["x"], ["r"]), CONV, outputs="ry", w=3e38 * ones(1, 3, 1, 1)),
        "answers are not numbers",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", REFUSED)
def test_what_no_trainer_writes_is_refused(name):
    model, cause = REFUSED[name]
    with pytest.raises(ModelError, match=f"^the net [^\n]*{cause}"):
        run(model)


def test_the_cost_is_judged_again_for_each_size():
    square = network(node("Transpose", ["x"], ["z"], perm=[2, 1, 0, 3]), node("Add", ["x", "z"], ["y"]))
    runtime = Runtime(square.SerializeToString(), "the net")
    assert runtime.run(PICTURE)[0].shape == (3, 32, 32)
    with pytest.raises(ModelError, match=TOO_MUCH):
        runtime.run(np.zeros((512, 1, 3), np.uint8))
