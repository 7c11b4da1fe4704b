"""Pinch thumb and index finger together to draw in the air.

python examples/pinch_to_draw.py 0 drawing.mp4    # a webcam, until Ctrl+C; or a video, or demo:colour
"""

import math
import sys
from contextlib import suppress

import cv2

import handforest
from handforest.exporting import Recorder

PINCH = 0.45  # of the length from the wrist to the middle knuckle
INKS = {"left": (86, 180, 233), "right": (230, 159, 0), None: (255, 255, 255)}

spec, out = sys.argv[1:3]
lines, pens = [], {}  # pens: where each pinching hand last was, by its id
with handforest.open(spec) as source, Recorder(out, source.fps) as video, suppress(KeyboardInterrupt):
    stream = handforest.Segmenter().follow()
    for frame in source:
        last, pens = pens, {}
        for hand in stream.push(frame).hands:
            points = hand.landmarks
            if points is not None and math.dist(points[4], points[8]) < PINCH * math.dist(
                points[0], points[9]
            ):
                pen = pens[hand.id] = ((points[4] + points[8]) / 2).round().astype(int).tolist()
                lines.append((last.get(hand.id, pen), pen, INKS[hand.side]))
        picture = frame.rgb.copy()
        for start, end, ink in lines:
            cv2.line(picture, start, end, ink, 4, cv2.LINE_AA)
        video.add(picture, frame.time)
print(f"Drew {len(lines)} lines in {out}")
