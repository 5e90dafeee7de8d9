"""The report's charts."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from appliance.geometry.arrays import Floats
from appliance.lab.scores import Scores

_LEAST_RATE = 5e-5  # a rate of zero is drawn here, on the axis
_TICKS = np.array([0.0001, 0.001, 0.01, 0.05, 0.2, 0.5])


def roc(curves: Mapping[str, Scores]) -> Figure:
    figure, axes = _chart("False accepts (%)", "Genuine attempts accepted (%)")
    for name, scores in curves.items():
        accepts, rejects = _steps(scores)
        axes.plot(
            100 * accepts.clip(_LEAST_RATE), 100 * (1 - rejects), drawstyle="steps-post", label=name
        )
    axes.set(xscale="log", xlim=(0.01, 100), ylim=(0, 101))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend(loc="lower right")
    return figure


def det(curves: Mapping[str, Scores]) -> Figure:
    figure, axes = _chart("False accepts (%)", "False rejects (%)")
    for name, scores in curves.items():
        axes.plot(*map(_probit, _steps(scores)), drawstyle="steps-post", label=name)
    limits = tuple(_probit(np.array([_LEAST_RATE * 0.9, 0.6])))
    axes.plot(limits, limits, ":", color="grey")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(_probit(_TICKS), [f"{100 * tick:g}" for tick in _TICKS])
    axes.set(xlim=limits, ylim=limits)
    axes.legend(loc="upper right")
    return figure


def histograms(scores: Scores, thresholds: Sequence[float]) -> Figure:
    figure, axes = _chart("Distance", "Share of attempts (%)")
    bins = np.linspace(0, 2, 61)
    for name, distances in (("Genuine", scores.genuine), ("Impostor", scores.impostor)):
        weights = np.full(len(distances), 100 / len(distances))
        axes.hist(
            distances.clip(0, bins[-1]), bins.tolist(), weights=weights, alpha=0.65, label=name
        )
    for index, threshold in enumerate(thresholds):
        axes.axvline(threshold, color="black", linewidth=0.8, label="" if index else "Threshold")
    axes.legend()
    return figure


def lines(x_label: str, y_label: str, series: Mapping[str, ArrayLike], first: int = 1) -> Figure:
    figure, axes = _chart(x_label, y_label)
    for name, values in series.items():
        heights = np.asarray(values)
        axes.plot(first + np.arange(len(heights)), heights, marker=".", label=name)
    axes.locator_params("x", integer=True)
    axes.legend()
    return figure


def _chart(x_label: str, y_label: str) -> tuple[Figure, Axes]:
    figure = Figure((5.2, 3.8), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.grid(alpha=0.3)
    return figure, axes


def _steps(scores: Scores) -> tuple[Floats, Floats]:
    accepts, rejects = scores.curve()
    return np.r_[0, accepts, 1], np.r_[1, rejects, 0]


def _probit(rates: Floats) -> Floats:
    return np.array([NormalDist().inv_cdf(rate) for rate in rates.clip(_LEAST_RATE, 0.99)])
