"""Each hand's wrist over time, in pandas: how long it stayed, and how fast it moved.

python examples/trajectories.py clip.mp4 results    # needs pandas
"""

import sys

import numpy as np
import pandas as pd

import handforest

for folder in handforest.export(sys.argv[1], sys.argv[2], "table"):
    hands = pd.read_csv(folder / "hands.csv").dropna(subset=["id", "wrist_x"]).astype({"id": int})
    steps = hands.groupby("id")[["time", "wrist_x", "wrist_y"]].diff()
    hands["speed"] = np.hypot(steps.wrist_x, steps.wrist_y) / steps.time
    tracks = hands.groupby("id").agg(
        side=("side", "last"), start=("time", "min"), end=("time", "max"), pixels_a_second=("speed", "median")
    )
    print(folder.name, tracks.round(2), sep="\n")
