"""Learns how hands differ between people, and between one person's visits."""

from collections.abc import Sequence

import numpy as np

from appliance.errors import HandgateError
from appliance.lab.protocol import Sample, return_visits, screened
from appliance.matching.matcher import Matcher
from appliance.matching.template import mean_of
from appliance.vision.arrays import Floats
from appliance.vision.scheme import TOP_VIEW

LEAST_RETURNING_PEOPLE = 15
SHRINKAGE, REVISIT_SHRINKAGE = 0.02, 0.05  # towards independence: there are few people
EM_ROUNDS = 4


def train_matcher(samples: Sequence[Sample]) -> Matcher:
    """Its threshold is left at infinity: that has to be set on other people."""
    returning = {visit.genuine[0].person for visit in return_visits(samples)}
    if len(returning) < LEAST_RETURNING_PEOPLE:
        raise HandgateError(
            f"only {len(returning)} training people have two sittings or more;"
            f" {LEAST_RETURNING_PEOPLE} are needed"
        )
    return _estimate(screened(_estimate(samples), samples))


def _estimate(samples: Sequence[Sample]) -> Matcher:
    logarithms = np.log([each.millimetres[TOP_VIEW] for each in samples])
    mean = mean_of(list(logarithms))
    revisits = [
        np.log(each.millimetres / mean_of([e.millimetres for e in visit.enrolment]))[TOP_VIEW]
        for visit in return_visits(samples)
        for each in visit.genuine
    ]
    return Matcher(
        mean,
        covariance_with_gaps(logarithms - mean, SHRINKAGE),
        covariance_with_gaps(np.array(revisits), REVISIT_SHRINKAGE),
        threshold=np.inf,
    )


def covariance_with_gaps(rows: Floats, shrinkage: float) -> Floats:
    """About zero, by expectation-maximisation, for rows with NaN in them."""
    covariance = np.diag(np.nanmean(rows**2, axis=0))
    for _ in range(EM_ROUNDS):
        precision = np.linalg.inv(covariance)
        filled, scatter = np.nan_to_num(rows), np.zeros_like(covariance)
        for row, gaps in zip(filled, np.isnan(rows), strict=True):
            doubt = np.linalg.inv(precision[np.ix_(gaps, gaps)])
            row[gaps] = -doubt @ precision[gaps] @ row
            scatter[np.ix_(gaps, gaps)] += doubt
        covariance = (scatter + filled.T @ filled) / len(rows)
        covariance += shrinkage * (np.diag(covariance.diagonal()) - covariance)
    return np.asarray(covariance, float)
