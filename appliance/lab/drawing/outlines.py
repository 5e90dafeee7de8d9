"""New hands in new poses, from a few labelled outlines. Points are complex numbers here."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from appliance.geometry.arrays import Complexes, Points, as_complex
from appliance.geometry.landmarks import RUNGS, TIPS, WRIST, unflipped

SPLAY_DEGREES = (13, 6, 4, 5, 9)  # thumb first
BEND_DEGREES = (20, 5, 4, 4, 7)
MOST_CLOSING = (1.0, 0.3)  # radians, for a finger and a thumb, which would fold at its root
_DISTAL = np.arange(-RUNGS + 1, RUNGS)  # a digit's points about its tip, less the two at its root
_ALONG = np.array([0.35, 0.7, 0.9, 0.97, 1, 0.97, 0.9, 0.7, 0.35])


def varied_outline(examples: Sequence[Points], random: Generator) -> Points:
    """In the examples' units, with the wrist at the origin and the fingers along x."""
    first, second = (_levelled(examples[each]) for each in random.integers(len(examples), size=2))
    hand = first + random.uniform(-0.15, 0.5) * (second - first)
    hand[:12] = _with_thumb_swung(hand[:12], random)
    hand[53:] += random.normal(0, 2, 3) * 1j
    length, girth = np.exp(random.normal(0, (0.07, 0.08)))
    for tip, splay, bend in zip(TIPS, SPLAY_DEGREES, BEND_DEGREES, strict=True):
        turns = np.radians(random.normal(0, (splay / 2, bend)))
        own_length, own_girth = np.exp(random.normal(0, (0.04, 0.05)))
        _reshape(hand, tip, length * own_length, girth * own_girth, *turns)
    closeness = random.choice((0.1, 0.5, 0.95), p=(0.45, 0.25, 0.3))
    for digit, neighbour in ((1, 2), (3, 2), (4, 3), (0, 1)):
        wanted = random.random() < closeness
        _close(hand, TIPS[digit], TIPS[neighbour], random.uniform(-0.8, 1.2), wanted)
    return _tilted(hand, random)


def _levelled(outline: Points) -> Complexes:
    hand = as_complex(unflipped(outline))
    hand -= hand[WRIST].mean()
    knuckles = hand[[22, 32]].mean()
    return np.asarray(hand * abs(knuckles) / knuckles)


def _with_thumb_swung(thumb: Complexes, random: Generator) -> Complexes:
    """About the wrist, taking its web along."""
    follows = np.array([0, 0.6, *[1] * 9, 0.4])
    turn = np.exp(1j * np.radians(random.normal(0, 7)) * follows)
    return np.asarray(0.6 * thumb[0] + (thumb - 0.6 * thumb[0]) * turn)


def _reshape(
    hand: Complexes, tip: int, length: float, girth: float, splay: float, bend: float
) -> None:
    root = (hand[tip - RUNGS] + hand[tip + RUNGS]) / 2
    points = hand[tip + _DISTAL] - root
    centres = (points + points[::-1]) / 2
    bent = np.exp(1j * (splay + bend * np.maximum(_ALONG - 0.5, 0)))
    facing = np.exp(1j * (splay + 2 * bend * np.maximum(_ALONG - 0.5, 0)))
    hand[tip + _DISTAL] = root + length * centres * bent + girth * (points - centres) * facing


def _close(hand: Complexes, tip: int, neighbour: int, gap: float, wanted: bool) -> None:
    """Swings a digit to lie `gap` from its neighbour: if that is wanted, or if they overlap."""
    side = 1 if tip < neighbour else -1
    valley = hand[tip + side * RUNGS]
    own = hand[tip + side * np.arange(RUNGS - 1, 1, -1)] - valley
    other = hand[neighbour - side * np.arange(RUNGS - 1, 1, -1)] - valley
    beside = np.interp(abs(own), abs(other), np.angle(other / own[1]))
    # Anticlockwise outlines run towards smaller angles.
    openings = side * (np.angle(own / own[1]) - beside) - gap / abs(own)
    opening = openings[1:].min()
    if opening < (MOST_CLOSING[tip == TIPS[0]] if wanted else 0):
        hand[tip + _DISTAL] = valley + (hand[tip + _DISTAL] - valley) * np.exp(-1j * side * opening)
        hand[tip + side * (RUNGS - 1)] = valley + own[0] * np.exp(-1j * side * openings[0])


def _tilted(hand: Complexes, random: Generator) -> Points:
    """Broader or slimmer, and seen at a slant."""
    breadth, shear, lean_x, lean_y = random.normal(0, (0.07, 0.04, 0.0005, 0.0005))
    points = np.column_stack([hand.real + shear * hand.imag, hand.imag * np.exp(breadth)])
    return np.asarray(points / (1 + (points - (90, 0)) @ (lean_x, lean_y))[:, None])
