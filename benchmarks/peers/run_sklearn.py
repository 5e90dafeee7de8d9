"""Times scikit-learn on the job that identify.py sends. It runs in its own environment."""

import json
import sys
import time

import numpy as np
from sklearn.neighbors import NearestNeighbors


def main() -> None:
    arrays, results = np.load(json.load(sys.stdin)), []
    for precision in (np.float32, np.float64):
        search = NearestNeighbors(n_neighbors=2, algorithm="brute")
        search.fit(arrays["people"].astype(precision))
        times, nearest = [], []
        for probe in arrays["probes"].astype(precision):
            began = time.perf_counter()
            rows = search.kneighbors(probe[None], return_distance=False)
            times.append(time.perf_counter() - began)
            nearest.append(int(rows[0, 0]))
        results.append((times, nearest))
    json.dump(min(results, key=lambda result: np.median(result[0])), sys.stdout)


if __name__ == "__main__":
    main()
