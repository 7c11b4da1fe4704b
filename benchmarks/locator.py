"""The locator alone, at several input areas: python benchmarks/locator.py [LOCATOR.onnx]"""

import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from handforest.methods.hands.network import Network, input_size
from handforest.methods.hands.training.locator.scenery import panorama_view
from peers import print_table, time_each

from handforest.data.images import list_images, read_image
from handforest.data.labels import Part, is_hand
from handforest.datasets.samples import list_samples
from handforest.evaluation.scores import confusion, f_score, part_accuracy
from handforest.features.resample import resize_labels
from handforest.model.store import load_model
from handforest.support.files import data_folder
from handforest.threads import set_threads

SETS = ("ego-utg", "ego-yale", "ego-egohands", "new-bicycle", "new-cmu", "webcam", "webcam-darker")
AREAS = (320 * 192, 640 * 352)
FRAME = (1280, 720)
HAND_HEIGHTS = (20, 14, 10, 5, 2, 1)  # the frame's height over the hand's
HINT = 0.1

Labelled = tuple[np.ndarray, np.ndarray]


def locate(network: Network, area: int, rgb: np.ndarray) -> np.ndarray:
    """Labels from the maps, upsampled bilinearly and cut at 0.5."""
    size = rgb.shape[1], rgb.shape[0]
    hand, *parts = network.run(rgb, input_size(size, area)).maps
    labels = (cv2.resize(hand, size) > 0.5).astype(np.uint8)
    labels[labels > 0] = cv2.resize(np.dstack(parts), size)[labels > 0].argmax(1) + 1
    return labels


def hints(network: Network, area: int, rgb: np.ndarray) -> np.ndarray:
    """The pixels under cells that earn a closer look."""
    hand = network.run(rgb, input_size(FRAME, area)).maps[0]
    return resize_labels((hand > HINT).astype(np.uint8), FRAME)


def read_set(name: str) -> list[Labelled]:
    return [sample.read_colour() for sample in list_samples(data_folder() / "colour" / "val" / name)]


def held_out_views() -> list[np.ndarray]:
    rng, paths = np.random.default_rng(0), sorted(list_images(data_folder() / "colour" / "panoramas"))
    return [panorama_view(image, 400, rng) for image in map(read_image, paths[::4]) for _ in range(10)]


def rescaled(rgb: np.ndarray, labels: np.ndarray, ratio: int, room: np.ndarray | None = None) -> Labelled:
    """A frame centred on the largest hand, whose box is 1/`ratio` of its height; and that hand's mask.

    Around the picture lie its own mirror images, or else `room`.
    """
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(np.isin(labels, (1, 2, 3)).astype(np.uint8))
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    x, y, width, height, _ = stats[largest]
    scale = FRAME[1] / ratio / max(width, height)
    shift = np.array(FRAME) / 2 - scale * np.array([x + width / 2, y + height / 2])
    warp = np.column_stack([scale * np.eye(2), shift])
    mask = cv2.warpAffine((pieces == largest).astype(np.uint8), warp, FRAME) > 0
    if room is None:
        return cv2.warpAffine(rgb, warp, FRAME, borderMode=cv2.BORDER_REFLECT), mask
    return cv2.warpAffine(rgb, warp, FRAME, cv2.resize(room, FRAME), borderMode=cv2.BORDER_TRANSPARENT), mask


def main() -> None:
    set_threads(1)
    network = Network(Path(sys.argv[1]).read_bytes()) if sys.argv[1:] else load_model("hands").method.network
    locators = [partial(locate, network, area) for area in AREAS]
    rows = []
    for name in SETS:
        frames = [(rgb, labels) for rgb, labels in read_set(name) if is_hand(labels).any()]
        results = [[(find(rgb), labels) for rgb, labels in frames] for find in locators]
        scores = [[f_score(a > 0, is_hand(b), b != Part.UNKNOWN) for a, b in pairs] for pairs in results]
        rows.append([f"F, {name}", *(f"{np.mean(each):.1f}" for each in scores)])
        if name == "webcam":
            counts = [sum(confusion(*pair) for pair in pairs) for pairs in results]
            rows.append(["Part accuracy, webcam", *(f"{part_accuracy(each):.1f}" for each in counts)])

    rooms = held_out_views()
    for name, images in (("faces", [rgb for rgb, _ in read_set("faces")]), ("panoramas", rooms)):
        shares = [np.mean([(find(rgb) > 0).mean() for rgb in images]) for find in locators]
        rows.append([f"False area, {name}", *(f"{share:.2%}" for share in shares)])

    people = [frame for frame in read_set("webcam") if (frame[1] == Part.PALM).any()][::2]
    for ratio in HAND_HEIGHTS:
        frames = (rescaled(*frame, ratio) for frame in people)
        found = np.mean([[find(rgb)[mask].any() for find in locators] for rgb, mask in frames], 0)
        rows.append([f"Found at 1/{ratio} of the height", *(f"{share:.0%}" for share in found)])
    for ratio in HAND_HEIGHTS[:2]:
        frames = (rescaled(*frame, ratio, room) for frame, room in zip(people, rooms, strict=False))
        hinted = np.mean([[hints(network, a, rgb)[mask].any() for a in AREAS] for rgb, mask in frames], 0)
        rows.append([f"Hinted at 1/{ratio}, alone in a room", *(f"{share:.0%}" for share in hinted)])

    sizes = [input_size(FRAME, area) for area in AREAS]
    inputs = [[cv2.resize(people[0][0], size)] * 100 for size in sizes]
    times = [
        time_each(partial(network.run, size=size), each) for size, each in zip(sizes, inputs, strict=True)
    ]
    rows.append(["Median ms on one core", *(f"{np.median(each):.1f}" for each in times)])
    print_table(["Input for a 16:9 frame", *(f"{width}x{height}" for width, height in sizes)], rows)


if __name__ == "__main__":
    main()
