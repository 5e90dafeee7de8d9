"""Lets a template follow its owner's hand, and no further."""

from dataclasses import replace

import numpy as np

from appliance.matching.matcher import Matcher
from appliance.matching.template import Template
from appliance.vision.arrays import Floats

RATE = 0.2  # of the way to each confident probe
CONFIDENT, MOST_DRIFT = 0.8, 0.4  # of the threshold
KEPT_VISITS = 3


def after_accept(matcher: Matcher, template: Template, probe: Floats) -> Template:
    """Only a hand that the original enrolment would also have let in can move the template."""
    template = replace(template, visits=(*template.visits, probe)[-KEPT_VISITS:])
    confident = matcher.distance(template.millimetres, probe) < CONFIDENT * matcher.threshold
    if not (confident and matcher.accepts(matcher.distance(template.enrolled, probe))):
        return template
    # What the enrolment lacks, it takes from here: a new scheme's measurements, above all.
    enrolled = np.where(np.isnan(template.enrolled), probe, template.enrolled)
    drift = np.nan_to_num(template.millimetres - enrolled)
    drift += RATE * np.nan_to_num(probe - enrolled - drift)
    while matcher.distance(enrolled, enrolled + drift) > MOST_DRIFT * matcher.threshold:
        drift *= 0.9
    return replace(template, millimetres=enrolled + drift, enrolled=enrolled)
