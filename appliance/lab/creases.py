"""Takes the skin's texture out of a photograph, to show that nothing leans on it."""

import cv2
import numpy as np

from appliance.vision.arrays import Grey
from appliance.vision.survey import Survey

RIM_MM, BLUR_MM = 1.5, 3.0


def without_creases(frame: Grey, survey: Survey) -> Grey:
    """Blurs the inside of the traced hand. Its rim is the edge itself, and is spared."""
    outline = np.vstack(
        [survey.outline[:1], *(each.contour.points for each in survey.digits.values())]
    )
    hand = cv2.fillPoly(np.zeros(frame.shape, np.uint8), [np.rint(outline).astype(np.int32)], 1)
    for digit in survey.digits.values():  # where fingers touch, the line between them is outline
        cv2.polylines(hand, [np.rint(digit.contour.points).astype(np.int32)], False, 0)
    per_mm = survey.rig.pixels_per_mm
    depth_mm = cv2.distanceTransform(hand, cv2.DIST_L2, 3) / per_mm
    share = np.clip(depth_mm - RIM_MM, 0, 1).astype(np.float32)
    box = (round(2 * BLUR_MM * per_mm),) * 2
    total, weight = (cv2.blur(cv2.blur(each, box), box) for each in (share * frame, share))
    return np.asarray(np.rint(frame + share * (total / (weight + 1e-6) - frame)), np.uint8)
