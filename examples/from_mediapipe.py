"""The usual MediaPipe Hands loop, ported. The comments show what each line replaces.

python examples/from_mediapipe.py clip.mp4    # or 0 for a webcam
"""

import sys

import cv2

import handforest

INDEX_FINGER_TIP = 8  # the 21 landmarks are in MediaPipe's order

capture = cv2.VideoCapture(int(sys.argv[1]) if sys.argv[1].isdecimal() else sys.argv[1])
hands = handforest.Segmenter().follow()  # mp.solutions.hands.Hands()
while (bgr := capture.read()[1]) is not None:
    result = hands.push(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))  # hands.process(...)
    for hand in result.hands:  # zip(result.multi_hand_landmarks or [], result.multi_handedness or [])
        if hand.landmarks is not None:
            x, y = hand.landmarks[INDEX_FINGER_TIP]  # pixels already, and no z
            # `side` is the person's own. If you flip the picture first, use Segmenter(mirrored=True).
            print(f"{hand.side} hand {hand.id}: index tip at {x:.0f}, {y:.0f}; {hand.area} pixels")
