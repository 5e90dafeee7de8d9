"""Times MediaPipe Hands lite on the job that photos.py sends. It runs in its own environment."""

import json
import sys
import time
from statistics import fmean

import cv2
import numpy as np
from mediapipe.python.solutions.hands import Hands


def seconds_for(hands: Hands, picture: np.ndarray) -> float | None:
    """None if it found no hand, and so did less than the whole job."""
    began = time.perf_counter()
    found = hands.process(picture).multi_hand_landmarks
    return time.perf_counter() - began if found else None


def main() -> None:
    cv2.setNumThreads(1)
    job, results = json.load(sys.stdin), []
    hands = Hands(static_image_mode=not job["shifts"], max_num_hands=1, model_complexity=0)
    for path in job["photos"]:
        picture = cv2.cvtColor(cv2.imread(path), cv2.COLOR_BGR2RGB)
        if job["shifts"]:
            times = [seconds_for(hands, np.roll(picture, by, axis=1)) for by in job["shifts"]]
            # The first frames find the hand, or let go of the last photograph's.
            results += [fmean(times[2:])] if all(times[2:]) else []
        else:
            results += filter(None, [seconds_for(hands, picture)])
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
