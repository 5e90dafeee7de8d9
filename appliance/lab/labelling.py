"""Model-made labels for photographs that come without any: a fit, moved onto the traced outline."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from appliance.geometry import landmarks
from appliance.geometry.arrays import Points, as_points
from appliance.lab.photo_sets import Photo
from appliance.vision.aam.model import Aam
from appliance.vision.chains import nearest_on
from appliance.vision.locator import Locator
from appliance.vision.reader import HandReader
from appliance.vision.sampling import Pyramid
from appliance.vision.survey import STRETCHES, Survey


def label(photos: Iterable[Photo], aam: Aam, locator: Locator) -> Iterator[Photo]:
    """Leaves out the photographs that cannot be measured."""
    for photo in photos:
        frame = photo.read()
        reading = HandReader(photo.rig, aam, locator).read(frame)
        if reading.reason is None and reading.outline is not None:
            yield replace(
                photo, outline=_traced(Survey.of(photo.rig, Pyramid(frame), reading.outline))
            )


def _traced(survey: Survey) -> Points:
    outline = survey.outline.copy()
    for name, digit in survey.digits.items():
        outline[STRETCHES[name]] = nearest_on(digit.contour.points, outline[STRETCHES[name]])
        outline[landmarks.TIP[name]] = digit.end
    outline[landmarks.VALLEYS] = survey.webs
    return as_points(outline)
