"""The matte of `hands`: its error, how far its outline wanders, and the time to lay it over an image."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from frames import held_out_views, read_set
from peers import clip_paths, mediapipe_times, print_table, read_clip, time_each
from PIL import Image

from handforest import Frame, Segmenter
from handforest.data.labels import is_hand
from handforest.synthetic.body import Person
from handforest.synthetic.limbs import random_limb
from handforest.views import Style, render

HANDS = Segmenter("hands")
SIZE = 1920, 1080
NEAR = 10  # pixels from the true outline
N_FRAMES, SETTLING = 28, 8
SLIDE = 0.3  # pixels a frame


def rendered(blur: int, seed: int = 1) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Sleeved arms, drawn at twice the size, over the held-out rooms; and the exact alpha of their skin."""
    rng = np.random.default_rng(seed)
    for room in held_out_views(SIZE[0], 2):
        person = replace(Person.random(rng), cuff=rng.uniform(0.03, 0.15), cell=2.5)
        canvas = random_limb(rng, (2 * SIZE[0], 2 * SIZE[1]), person).canvas
        drawn = canvas.nearness > 0
        planes = (
            canvas.rgb * drawn[..., None],
            drawn * np.uint8(255),
            is_hand(canvas.labels()) * np.uint8(255),
        )
        arm, cover, skin = (
            cv2.blur(cv2.resize(plane, SIZE, interpolation=cv2.INTER_AREA), (blur, 1)) for plane in planes
        )
        yield noisy(arm + room[420:1500] * (1 - cover[..., None] / np.float32(255)), 2, rng), skin


def noisy(rgb: np.ndarray, sigma: float, rng: np.random.Generator) -> np.ndarray:
    return (rgb + sigma * rng.standard_normal(rgb.shape, np.float32) + 0.5).clip(0, 255).astype(np.uint8)


def alpha_error(alpha: np.ndarray, truth: np.ndarray) -> float:
    near = (
        cv2.morphologyEx((truth > 127).view(np.uint8), cv2.MORPH_GRADIENT, np.ones((2 * NEAR + 1,) * 2)) > 0
    )
    return np.abs(alpha[near] - truth[near].astype(float)).mean() / 255


def shifted(image: np.ndarray, right: float) -> np.ndarray:
    return cv2.warpAffine(
        image, np.float32([[1, 0, right], [0, 1, 0]]), image.shape[1::-1], borderMode=cv2.BORDER_REFLECT
    )


def sliding(step: float) -> Iterator[list[np.ndarray]]:
    """Real spread hands, each as a clip that moves by `step` pixels a frame, with sensor noise."""
    rng = np.random.default_rng(0)
    for truth in read_set("open-hands")[::8]:
        yield [noisy(shifted(truth.rgb, step * index), 3, rng) for index in range(N_FRAMES)]


def wander(alphas: Iterable[np.ndarray], step: float) -> float:
    """The mean pixels by which the outline moves between frames, less the picture's own motion."""
    still = [
        shifted(alpha.astype(np.float32), -step * index)[16:-16, 16:-16] for index, alpha in enumerate(alphas)
    ]
    length = sum(
        cv2.arcLength(each, True)
        for each in cv2.findContours(
            (still[-1] > 127).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
        )[0]
    )
    return np.abs(np.diff(still[SETTLING:], axis=0)).sum(axis=(1, 2)).mean() / 255 / max(length, 1)


def quality(name: str, pick: Callable) -> tuple:
    errors = [
        np.mean([alpha_error(pick(HANDS(rgb)), truth) for rgb, truth in rendered(blur)]) for blur in (1, 25)
    ]
    moves = [
        np.mean([wander(map(pick, HANDS.stream(clip)), step) for clip in sliding(step)])
        for step in (0, SLIDE)
    ]
    return name, *(f"{value:.3f}" for value in (*errors, *moves))


def speed() -> None:
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(held_out_views(SIZE[0], 1)[0]).save(slide := Path(folder, "slide.png"))
        style = Style(view="cutout", background=str(slide))
        for path in clip_paths("technique2-*"):
            frames = [Frame(index, index / 30, rgb) for index, rgb in enumerate(read_clip(path, SIZE, 96))]
            push = HANDS.follow().push
            render(frames[0], HANDS(frames[0]), style)
            ours.append(time_each(lambda frame, push=push: render(frame, push(frame), style), frames))
            theirs.append(mediapipe_times([frame.rgb for frame in frames]))
    headings = "Live at 1080p, array to composite, ms", "MediaPipe's landmarks, ms", "Share"
    print_table(headings, [(np.mean(ours), np.mean(theirs), f"{np.mean(ours) / np.mean(theirs):.2f}")])


if __name__ == "__main__":
    rows = [
        quality("`alpha`", lambda result: result.alpha),
        quality("`mask`", lambda result: result.mask * np.uint8(255)),
    ]
    print_table(
        ("", "Alpha error", "Under a blur of 25 pixels", "Wander when still, pixels", "When sliding"), rows
    )
    speed()
