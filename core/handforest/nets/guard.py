"""What a network from a model file may do. ONNX itself lets one read files, loop, and take any memory."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from onnx import AttributeProto, TensorProto, helper, numpy_helper

OPSET = 17
MAX_NODES = 1000
MAX_ARITY = 16  # inputs of an operator, and outputs of the network
MAX_WEIGHTS = 10_000_000
MAX_WINDOW = 8  # any kernel's side, stride or padding
# For each pixel of the picture. Both are over five times what either shipped network needs.
MAX_VALUES = 1000  # in all tensors together
MAX_PRODUCTS = 25_000

_FEW = 64  # values; a constant this small may set a shape, and a larger one is only a weight
_WINDOWED = {"Conv", "MaxPool", "AveragePool"}
_OPERATORS = _WINDOWED | {
    "Add", "Cast", "Clip", "Concat", "Constant", "ConstantOfShape", "GlobalAveragePool", "Identity", "Mul",
    "Pad", "Relu", "Reshape", "Resize", "Sigmoid", "Slice", "Softmax", "Sub", "Transpose",
}  # fmt: skip
_FIELDS = {
    "ModelProto": {"ir_version", "producer_name", "producer_version", "graph", "opset_import"},
    "GraphProto": {"name", "node", "initializer", "input", "output", "value_info"},
    "NodeProto": {"name", "op_type", "input", "output", "attribute", "doc_string"},
    "AttributeProto": {"name", "type", "f", "i", "s", "t", "ints"},
    "TensorProto": {"name", "dims", "data_type", "raw_data", "float_data", "int64_data"},
}


class Refused(Exception):
    """The message goes on from the network's name."""


class Guard:
    """Checks a network's parts when it is made, and its cost for each size of picture."""

    def __init__(self, stored: bytes) -> None:
        model = onnx.load_from_string(stored)
        graph = model.graph
        _check_fields(model, graph)
        if [(each.domain, each.version) for each in model.opset_import] != [("", OPSET)]:
            raise Refused(f"is not of ONNX opset {OPSET}")
        if [each.name for each in graph.input] != ["image"] or len(graph.node) > MAX_NODES:
            raise Refused(f"must have one input, the image, and at most {MAX_NODES} operators")
        if max([len(graph.output), *(len(node.input) for node in graph.node)]) > MAX_ARITY:
            raise Refused(f"has more than {MAX_ARITY} outputs, or inputs to one operator")
        names = ["image", *(each.name for each in graph.initializer)]
        names += [name for node in graph.node for name in node.output]
        if len(set(names)) < len(names):
            raise Refused("gives two tensors one name")
        self._constants = {each.name: _read_tensor(each) for each in graph.initializer}
        self._nodes = [node for node in graph.node if not self._fold(node)]
        if sum(array.size for array in self._constants.values()) > MAX_WEIGHTS:
            raise Refused(f"has more than {MAX_WEIGHTS:,} weights")
        self._outline = self._without_weights()

    def check_cost(self, height: int, width: int) -> None:
        shapes = self._shapes(height, width)
        n_values = n_products = 0
        for node in self._nodes:
            size = math.prod(shapes[node.output[0]])
            window = _attributes(node).get("kernel_shape", ())
            n_values += size
            n_products += size * math.prod(shapes[node.input[1]][1:] if node.op_type == "Conv" else window)
            if node.op_type == "Conv" and max(shapes[node.input[1]][2:]) > MAX_WINDOW:
                raise Refused("has a kernel that is too large")
        if n_values > MAX_VALUES * height * width or n_products > MAX_PRODUCTS * height * width:
            raise Refused("would take far more memory or time than any that handforest trains")

    def _fold(self, node: onnx.NodeProto) -> bool:
        """Check `node`, and return whether it is a constant. PyTorch computes paddings from a few."""
        if node.op_type not in _OPERATORS or len(node.output) != 1:
            raise Refused(f"uses the operator {node.op_type[:40]!r} as handforest never does")
        _check_fields(node, *node.attribute)
        attributes = _attributes(node)
        if node.op_type in _WINDOWED and any(
            max(each.ints, default=0) > MAX_WINDOW for each in node.attribute
        ):
            raise Refused("has a kernel that is too large")
        if node.op_type not in _FOLDS or not all(name in self._constants for name in node.input):
            return False
        inputs = [self._constants[name] for name in node.input]
        if any(array.size > _FEW for array in inputs):
            return False
        self._constants[node.output[0]] = np.asarray(_FOLDS[node.op_type](*inputs, **attributes))
        return True

    def _without_weights(self) -> onnx.ModelProto:
        """The graph with only the shapes of its weights, and none of the shapes that it claims."""
        inputs = [helper.make_tensor_value_info("image", TensorProto.UINT8, (1, 1, 1, 3))]
        small = []
        for name, array in self._constants.items():
            if array.size <= _FEW:
                small.append(numpy_helper.from_array(array, name))
            else:
                kind = helper.np_dtype_to_tensor_dtype(array.dtype)
                inputs.append(helper.make_tensor_value_info(name, kind, array.shape))
        graph = helper.make_graph(self._nodes, "outline", inputs, [], small)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)])

    def _shapes(self, height: int, width: int) -> dict[str, tuple[int, ...]]:
        model = onnx.ModelProto()
        model.CopyFrom(self._outline)
        _, rows, columns, _ = model.graph.input[0].type.tensor_type.shape.dim
        rows.dim_value, columns.dim_value = height, width
        onnx.checker.check_model(model)
        graph = onnx.shape_inference.infer_shapes(model, strict_mode=True).graph
        shapes = {
            each.name: tuple(side.dim_value for side in each.type.tensor_type.shape.dim)
            for each in (*graph.input, *graph.value_info)
        }
        for node in self._nodes:
            if min(shapes.get(node.output[0], ()), default=0) < 1:  # an unknown side reads as 0
                raise Refused("has a tensor whose size does not follow from the picture's")
        return {name: array.shape for name, array in self._constants.items()} | shapes


def _check_fields(*messages: Any) -> None:
    """This keeps out subgraphs, functions, other domains, sparse tensors and data in other files."""
    for message in messages:
        for field, value in message.ListFields():
            if value and field.name not in _FIELDS[message.DESCRIPTOR.name]:
                raise Refused(f"uses ONNX's {field.name}, which handforest never does")


def _read_tensor(tensor: TensorProto) -> np.ndarray:
    _check_fields(tensor)
    if tensor.data_type not in (TensorProto.FLOAT, TensorProto.INT64):
        raise Refused("has weights of a type that handforest never uses")
    array = numpy_helper.to_array(tensor)
    if not np.isfinite(array).all():
        raise Refused("is damaged: some of its weights are not numbers")
    return array


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    if len({each.name for each in node.attribute}) < len(node.attribute):
        raise Refused("gives an operator one attribute twice")
    return {
        each.name: _read_tensor(each.t)
        if each.type == AttributeProto.TENSOR
        else helper.get_attribute_value(each)
        for each in node.attribute
    }


def _filled(shape: np.ndarray, value: np.ndarray) -> np.ndarray:
    if math.prod(shape.tolist()) > _FEW:
        raise Refused("makes a constant that is too large")
    return np.full(shape, value.item(), value.dtype)


def _sliced(array: np.ndarray, *bounds: np.ndarray) -> np.ndarray:
    for start, stop, axis, step in zip(*(each.tolist() for each in bounds), strict=True):
        array = array.take(range(array.shape[axis])[start:stop:step], axis)
    return array


_FOLDS: dict[str, Callable[..., np.ndarray]] = {
    "Cast": lambda array, to: array.astype(helper.tensor_dtype_to_np_dtype(to)),
    "Concat": lambda *arrays, axis: np.concatenate(arrays, axis),
    "Constant": lambda value: value,
    "ConstantOfShape": _filled,
    "Identity": lambda array: array,
    "Reshape": lambda array, shape, allowzero=0: array.reshape(shape),
    "Slice": _sliced,
    "Transpose": lambda array, perm: array.transpose(perm),
}
