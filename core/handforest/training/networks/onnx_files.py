"""Networks to and from ONNX, which is how a model file holds them."""

import copy
import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from handforest.errors import ModelError

OPSET = 17


def to_onnx(network: nn.Module, example: Tensor, outputs: list[str], any_size: bool) -> bytes:
    """The weights are rounded to the precision of bfloat16, which halves the model file."""
    network, file = copy.deepcopy(network).eval(), io.BytesIO()
    for weight in network.parameters():
        mantissa, exponent = torch.frexp(weight.data)
        weight.data = (
            torch.ldexp((mantissa * 256).round() / 256, exponent) if weight.ndim > 1 else weight.data
        )
    axes = {name: {2: f"{name} rows", 3: f"{name} columns"} for name in outputs}
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but the newer one writes source paths into the file.
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.filterwarnings("ignore", "Constant folding")  # ONNX Runtime folds what it leaves
        torch.onnx.export(
            network,
            (example,),
            file,  # type: ignore[arg-type]
            input_names=["image"],
            output_names=outputs,
            dynamic_axes=axes | {"image": {1: "height", 2: "width"}} if any_size else None,
            opset_version=OPSET,
            dynamo=False,
        )
    return _without_pads(onnx.load_from_string(file.getvalue())).SerializeToString()


def _without_pads(model: onnx.ModelProto) -> onnx.ModelProto:
    """Let each convolution pad as TensorFlow does by itself, which is a fifth faster."""
    pads = {node.output[0]: node for node in model.graph.node if node.op_type == "Pad"}
    for node in model.graph.node:
        if node.op_type == "Conv" and node.input[0] in pads:
            attributes = {each.name: each for each in node.attribute}
            reach = attributes["kernel_shape"].ints[0] // 2
            node.input[0] = pads[node.input[0]].input[0]
            attributes["pads"].ints[:] = reach - 1, reach - 1, reach, reach
    outputs = [each.name for each in model.graph.output]
    return onnx.utils.Extractor(model).extract_model(["image"], outputs) if pads else model


def read_convolutions(stored: bytes) -> list[list[Tensor]]:
    """The weight and bias of each, in the order in which they run."""
    graph = onnx.load_from_string(stored).graph
    arrays = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    for node in graph.node:  # the exporter stores equal arrays once
        if node.op_type == "Identity" and node.input[0] in arrays:
            arrays[node.output[0]] = arrays[node.input[0]]
    return [[arrays[name] for name in node.input[1:]] for node in graph.node if node.op_type == "Conv"]


def load_convolutions(network: nn.Module, example: Tensor, stored: bytes) -> None:
    """Copy them into `network`, in the order in which it runs its own. Any further ones stay as they are."""
    order: list[nn.Module] = []
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d)]
    hooks = [layer.register_forward_pre_hook(lambda layer, _: order.append(layer)) for layer in layers]
    with torch.no_grad():
        network(example)
        for hook in hooks:
            hook.remove()
        for layer, arrays in zip(order, read_convolutions(stored), strict=False):
            for own, array in zip(layer.parameters(), arrays, strict=True):
                if own.shape != array.shape:
                    raise ModelError("networks.start: its layers are not those of the shipped model")
                own.copy_(array)
