"""Chernoff faces, with the features in the order that Jain et al. gave them."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

from appliance.geometry.arrays import Floats

FEATURES, COLUMNS = 15, 5


def chernoff_faces(people: Mapping[str, Floats]) -> Figure:
    """Each feature is scaled to its range among these people."""
    table = np.array([np.resize(features, FEATURES) for features in people.values()])
    shares = (table - table.min(axis=0)) / (np.ptp(table, axis=0) + 1e-9)
    rows = -(-len(people) // COLUMNS)
    figure = Figure((5.2, 1.2 * rows), layout="constrained")
    for place, (name, features) in enumerate(zip(people, shares, strict=True), 1):
        axes = figure.add_subplot(
            rows, COLUMNS, place, xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect=1
        )
        axes.set_axis_off()
        axes.set_title(name[:12], fontsize=8, parse_math=False)
        _draw(axes, features)
    return figure


def _draw(axes: Axes, shares: Floats) -> None:
    area, shape, nose, mouth_height, smile, mouth_width = shares[:6]
    eye_height, separation, slant, roundness, eye_width, gaze = shares[6:12]
    brow_height, brow_slant, brow_width = shares[12:]
    size, oval = 1.6 + 0.4 * area, 0.88 + 0.26 * shape
    axes.add_patch(Ellipse((0, 0), size / oval, size * oval, fill=False))
    axes.plot((0, 0), (-0.05 - 0.13 * nose, 0.05 + 0.13 * nose), "k", linewidth=1)
    span = np.linspace(-1, 1, 15)
    lips = -0.52 + 0.18 * mouth_height + 0.3 * (smile - 0.5) * (span**2 - 0.5)
    axes.plot(span * (0.12 + 0.25 * mouth_width), lips, "k", linewidth=1)
    for side in (-1, 1):
        x, y, width = (
            side * (0.22 + 0.14 * separation),
            0.1 + 0.16 * eye_height,
            0.2 + 0.16 * eye_width,
        )
        height, angle = width * (0.35 + 0.45 * roundness), side * 50 * (slant - 0.5)
        axes.add_patch(Ellipse((x, y), width, height, angle=angle, fill=False))
        axes.plot(x + 0.5 * width * (gaze - 0.5), y, "k.", markersize=2 + 2 * gaze)
        reach = np.array([-1, 1]) * (0.07 + 0.09 * brow_width)
        brow = y + 0.18 + 0.1 * brow_height + side * reach * (brow_slant - 0.5)
        axes.plot(x + reach, brow, "k", linewidth=1)
