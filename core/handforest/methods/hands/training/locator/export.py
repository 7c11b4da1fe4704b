"""The trained locator as an ONNX file."""

import copy
import io
import warnings

import torch
from torch import Tensor, nn

from handforest.methods.hands.training.locator.network import DEVIATION, MEAN, Locator, probabilities

OPSET = 17


class Shipped(nn.Module):
    """From (1, H, W, 3) uint8 RGB to `maps` (1, 5, H/8, W/8) and `features` (1, C, H/8, W/8)."""

    def __init__(self, locator: Locator) -> None:
        super().__init__()
        self.locator = copy.deepcopy(locator)
        with torch.no_grad():  # the first layer does the scaling, which spares two passes over the image
            self.locator.get_parameter("to8.0.conv.weight").div_(255 * DEVIATION)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        output = self.locator.read(image.permute(0, 3, 1, 2).float() - 255 * MEAN)
        return probabilities(output.logits), output.features


def to_onnx(locator: Locator) -> bytes:
    """Height and width may be any multiples of 32."""
    shipped, file = Shipped(locator).cpu().eval(), io.BytesIO()
    cells = {2: "rows", 3: "columns"}
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but the newer one writes source paths into the file.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            shipped,
            (torch.zeros(1, 64, 96, 3, dtype=torch.uint8),),
            file,  # type: ignore[arg-type]
            input_names=["image"],
            output_names=["maps", "features"],
            dynamic_axes={"image": {1: "height", 2: "width"}, "maps": cells, "features": cells},
            opset_version=OPSET,
            dynamo=False,
        )
    return file.getvalue()
