"""Learns how hands differ between people, and between one person's visits."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from appliance.errors import HandgateError
from appliance.geometry.arrays import Floats
from appliance.geometry.scheme import NAMES, TOP_VIEW
from appliance.lab.photo_sets import Photo
from appliance.lab.protocol import Sample, by_person, hands, return_visits, screened
from appliance.matching.template import mean_of
from appliance.matching.weights import Weights

LEAST_RETURNING_PEOPLE = 20
LEAST_IN_ONE_FIT = 6  # of them, once two rounds of folds have been taken out
SHRINKAGE = 0.1  # towards independence: there are more measurements than people
NOISE_WEIGHT = 4.0  # of the variation within a sitting, which everyone shows, returning or not
EM_ROUNDS = 2
PRIOR_PEOPLE = 40  # what weights from another rig count for


def train_weights(samples: Sequence[Sample], prior: Weights | None = None) -> Weights:
    """With a `prior`, the samples need not say much: it speaks where they do not."""
    if prior:
        return _blended(screened(_blended(samples, prior), samples), prior)
    check_returning(samples, LEAST_IN_ONE_FIT)
    mean = mean_of(hands(samples))[TOP_VIEW]
    if np.isnan(mean).any():
        name = NAMES[TOP_VIEW[np.isnan(mean)][0]]
        raise HandgateError(f"no training photograph shows {name}")
    covariance = _covariance(samples, mean)
    samples = screened(Weights(mean, covariance, covariance), samples)
    return Weights(mean, covariance, _revisit_covariance(samples, covariance / 20))


def check_returning(samples: Iterable[Sample | Photo], least: int = LEAST_RETURNING_PEOPLE) -> None:
    if (returning := _returning_people(samples)) < least:
        raise HandgateError(
            f"only {returning} training people have two sittings or more; {least} are needed"
        )


def _blended(samples: Sequence[Sample], prior: Weights) -> Weights:
    def blend(own: Floats, other: Floats, people: int) -> Floats:
        return (people * own + PRIOR_PEOPLE * other) / (people + PRIOR_PEOPLE)

    people = by_person(samples)
    mean = mean_of([mean_of(hands(own)) for own in people.values()])[TOP_VIEW]
    mean = np.where(np.isnan(mean), prior.mean, mean)
    revisits = prior.revisit_covariance
    if returning := _returning_people(samples):
        revisits = blend(_revisit_covariance(samples, revisits), revisits, returning)
    covariance = blend(_covariance(samples, mean, prior.covariance), prior.covariance, len(people))
    return Weights(mean, covariance, revisits)


def _returning_people(samples: Iterable[Sample | Photo]) -> int:
    sittings = Counter(person for person, _ in {(each.person, each.sitting) for each in samples})
    return sum(count > 1 for count in sittings.values())


def _covariance(samples: Sequence[Sample], mean: Floats, guess: Floats | None = None) -> Floats:
    return covariance_with_gaps(np.array(hands(samples))[:, TOP_VIEW] - mean, SHRINKAGE, guess)


def _revisit_covariance(samples: Sequence[Sample], guess: Floats) -> Floats:
    revisits = [
        each.millimetres - mean_of(hands(visit.enrolment))
        for visit in return_visits(samples)
        for each in visit.genuine
    ]
    noise = [
        each.millimetres - mean_of(hands(other for other in own if other.sitting == each.sitting))
        for own in by_person(samples).values()
        for each in own
    ]
    between, within = (
        covariance_with_gaps(np.array(rows)[:, TOP_VIEW], SHRINKAGE, np.diag(guess.diagonal()))
        for rows in (revisits, noise)
    )
    return between + NOISE_WEIGHT * within


def covariance_with_gaps(rows: Floats, shrinkage: float, guess: Floats | None = None) -> Floats:
    """About zero, by expectation-maximisation. Where the rows are silent, `guess` stands."""
    missing = np.isnan(rows)
    variances = np.nansum(rows**2, axis=0) + (1e-4 if guess is None else guess.diagonal())
    covariance = np.diag(variances / (1 + (~missing).sum(axis=0)))
    for _ in range(EM_ROUNDS):
        precision = np.linalg.inv(covariance)
        filled, scatter = np.nan_to_num(rows), np.diag(covariance.diagonal())
        for row, gaps in zip(filled, map(np.flatnonzero, missing), strict=True):
            doubt = np.linalg.inv(precision[gaps][:, gaps])
            row[gaps] = -doubt @ (precision[gaps] @ row)
            scatter[gaps[:, None], gaps] += doubt
        covariance = (scatter + filled.T @ filled) / (len(rows) + 1)
        covariance += shrinkage * (np.diag(covariance.diagonal()) - covariance)
    return np.asarray(covariance, float)
