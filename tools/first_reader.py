"""Make the weights that the shipped reader started from: MediaPipe's lite landmark network, thinned.

    pip install tflite
    python tools/first_reader.py hand_landmark_lite.tflite DATASET... reader.onnx

The TFLite file is in the wheel of mediapipe 0.10.21, under Apache 2.0. The datasets show which channels
matter. Training that starts from a shipped model does not need this.
"""

import math
import sys
from pathlib import Path

import cv2
import numpy as np
import tflite
import torch
from torch import Tensor, nn

from handforest.data.labels import MIDDLE_KNUCKLE, WRIST
from handforest.datasets.listing import list_samples
from handforest.methods.hands.reader import SIDE, upright
from handforest.methods.hands.training.networks.reader import ReaderNet
from handforest.methods.hands.training.pictures.picture import measure
from handforest.training.networks.onnx_files import to_onnx

KEPT = (24, 64, 96, 96, 144, 144, 288, 288, 288, 320, 320, 320, 448, 384, 320, 672)  # inner channels


def read_tflite(path: Path) -> list[list[Tensor]]:
    """Each convolution's weight and bias as PyTorch holds them, with the dense layers joined as the last."""
    model = tflite.Model.GetRootAs(path.read_bytes())
    graph, arrays, layers = model.Subgraphs(0), {}, []
    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        name = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        if name == "DEQUANTIZE":
            stored = graph.Tensors(operator.Inputs(0))
            values = model.Buffers(stored.Buffer()).DataAsNumpy().view(np.float16)
            arrays[operator.Outputs(0)] = torch.tensor(values.reshape(stored.ShapeAsNumpy())).float()
        elif name in ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"):
            weight, bias = arrays[operator.Inputs(1)], arrays[operator.Inputs(2)]
            order = {"CONV_2D": (0, 3, 1, 2), "DEPTHWISE_CONV_2D": (3, 0, 1, 2)}.get(name)
            layers.append([weight.permute(order) if order else weight[..., None, None], bias])
    *convolutions, side, presence, landmarks, _ = layers
    convolutions[0][0] /= 255
    flat = torch.arange(63) % 3 < 2  # x and y, without depth
    return [
        *convolutions,
        [torch.cat([a, b, c[flat]]) for a, b, c in zip(presence, side, landmarks, strict=True)],
    ]


def built(layers: list[list[Tensor]]) -> ReaderNet:
    reader = ReaderNet.shaped_like(layers)
    for own, array in zip(reader.parameters(), (array for layer in layers for array in layer), strict=True):
        own.data = array.clone()
    return reader.to(memory_format=torch.channels_last)


def portraits(folders: list[Path], count: int) -> Tensor:
    rng, squares = np.random.default_rng(0), []
    samples = [sample for folder in folders for sample in list_samples(folder)]
    for index in rng.permutation(len(samples)):
        rgb, labels = samples[index].read_colour()
        for hand in samples[index].read_hands(labels) or ():
            if hand.landmarks is not None:
                right, down = hand.landmarks[MIDDLE_KNUCKLE] - hand.landmarks[WRIST]
                (x, y), size = measure(hand.mask)
                matrix = upright(x, y, size, math.atan2(down, right) + rng.normal(0, 0.3))
                squares.append(cv2.warpAffine(rgb, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE))
        if len(squares) >= count:
            break
    return torch.from_numpy(np.stack(squares))


@torch.no_grad()
def covariances(reader: ReaderNet, images: Tensor) -> list[Tensor]:
    """Of what each narrowing layer reads, with a constant 1 as the last channel."""
    narrowing = [layer for layer in reader.modules() if isinstance(layer, nn.Conv2d)][2::3]
    sums = dict.fromkeys(narrowing, 0)

    def add(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        step = max(1, inputs[0].shape[2] // 14)
        rows = inputs[0][..., ::step, ::step].permute(0, 2, 3, 1).flatten(0, 2)
        rows = nn.functional.pad(rows, (0, 1), value=1)
        sums[layer] += (rows.T @ rows).double() / len(rows)

    for layer in narrowing:
        layer.register_forward_pre_hook(add)
    for some in images.split(8):
        reader(some)
    return list(sums.values())


def thin(layers: list[list[Tensor]], covariance: Tensor, width: int) -> None:
    """Drop, one by one, the channel of a block that the others best stand in for, and let them."""
    weights = torch.cat([layers[2][0].flatten(1), layers[2][1][:, None]], 1).double()
    inverse = torch.linalg.inv(covariance + 1e-4 * covariance.diag().mean() * torch.eye(len(covariance)))
    kept = torch.ones(len(covariance) - 1, dtype=torch.bool)
    while kept.sum() > width:
        worst = (weights.square().sum(0) / inverse.diag())[:-1].where(kept, math.inf).argmin()
        shares = inverse[worst] / inverse[worst, worst]
        weights, inverse = (
            weights - weights[:, worst, None] * shares,
            inverse - inverse[:, worst, None] * shares,
        )
        kept[worst] = False
    for layer in layers[:2]:
        layer[:] = (array[kept] for array in layer)
    layers[2][:] = weights[:, :-1][:, kept, None, None].float(), weights[:, -1].float()


def main(source: str, *paths: str) -> None:
    layers, images = read_tflite(Path(source)), portraits([Path(path) for path in paths[:-1]], 400)
    for block, (covariance, width) in enumerate(zip(covariances(built(layers), images), KEPT, strict=True)):
        thin(layers[3 * block : 3 * block + 3], covariance, width)
    Path(paths[-1]).write_bytes(to_onnx(built(layers), images[:1], ["answers"], any_size=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
