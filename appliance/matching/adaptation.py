"""Lets a template follow its owner's hand, and no further."""

from dataclasses import replace

import numpy as np

from appliance.geometry.arrays import Floats
from appliance.matching.matcher import Matcher
from appliance.matching.template import Template

RATE = 0.2  # of the way to each confident probe
CONFIDENT, MOST_DRIFT, MOST_REACH = 0.8, 0.3, 1.15  # of the threshold
KEPT_VISITS = 3


def bounded_distance(matcher: Matcher, template: Template, probe: Floats) -> float:
    """To the template as it now is; but no drift lets in a hand that is far from the enrolment."""
    to_enrolment = matcher.distance(template.enrolled, probe)
    return max(matcher.distance(template.millimetres, probe), to_enrolment / MOST_REACH)


def after_accept(matcher: Matcher, template: Template, measured: Floats) -> Template:
    """Only a hand that the original enrolment would also have let in can move the template."""
    probe, earlier = matcher.probe([measured]), template.visits[-1:]
    template = replace(template, visits=(*template.visits, measured)[-KEPT_VISITS:])
    confident = matcher.distance(template.millimetres, probe) < CONFIDENT * matcher.threshold
    if not (confident and matcher.accepts(matcher.distance(template.enrolled, probe))):
        return template
    enrolled = template.enrolled
    # What it lacks, a new scheme's measurements above all, it takes from two visits that agree.
    lacks_some = (np.isnan(enrolled) & ~np.isnan(probe)).any()
    if (
        lacks_some
        and earlier
        and matcher.accepts(matcher.distance(last := matcher.probe(earlier), probe))
    ):
        enrolled = np.where(np.isnan(enrolled), (last + probe) / 2, enrolled)
    drift = np.nan_to_num(template.millimetres - enrolled)
    drift += RATE * np.nan_to_num(probe - enrolled - drift)
    while matcher.distance(enrolled, enrolled + drift) > MOST_DRIFT * matcher.threshold:
        drift *= 0.9
    return replace(template, millimetres=enrolled + drift, enrolled=enrolled)
