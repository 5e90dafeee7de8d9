"""A terminal to be timed: a rendered owner among made-up people, and a film of the owner's hand."""

from collections.abc import Iterator
from pathlib import Path
from statistics import NormalDist

import numpy as np

from appliance.access.person import Person
from appliance.access.records import Act
from appliance.access.settings import DoorSettings, Settings, VisitSettings
from appliance.files.models import read_matcher
from appliance.files.vision_models import read_reader
from appliance.geometry.arrays import Floats
from appliance.geometry.rig import Rig
from appliance.geometry.scheme import NAMES, SIDE_VIEW, TOP_VIEW
from appliance.hardware.clock import SystemClock
from appliance.matching.template import Template
from appliance.simulator.camera import approaching
from appliance.simulator.conditions import Conditions
from appliance.simulator.film import ARRIVAL_FRAMES, Film
from appliance.simulator.hands import Hand, Pose
from appliance.simulator.reference import reference_rig
from appliance.simulator.scene import photograph
from appliance.store.home import create_home, open_home
from appliance.terminal.enrolment import PLACEMENTS
from appliance.vision.preview import preview_of
from appliance.vision.reader import HandReader

OWNER = Hand.of_person(1)
RESTING_FRAMES = 3
GAP_SHARE = 0.1  # as on the real photographs
THICKNESSES_MM = (16.0, 28.0)


def owners_film() -> Film:
    poses = [approaching(Pose(), frame / ARRIVAL_FRAMES) for frame in range(ARRIVAL_FRAMES)]
    scenes = [*((OWNER, pose) for pose in poses + [Pose()] * RESTING_FRAMES), (None, Pose())]
    fulls = [photograph(*scene, Conditions(), seed) for seed, scene in enumerate(scenes)]
    shrink = reference_rig().shrink
    return Film(np.array(fulls), np.array([preview_of(full, shrink) for full in fulls]))


def films_reader() -> HandReader:
    """The film's light is fixed, so the lamp has no level to reach."""
    return read_reader(reference_rig().model_copy(update={"board_level": None}))


def owners_template(reader: HandReader, film: Film) -> Template:
    resting = film.fulls[ARRIVAL_FRAMES:-1]
    return Template.of([np.asarray(reader.read(frame).millimetres) for frame in resting])


def made_up_visits(people: int, visits: int, first: int = 0) -> Iterator[Floats]:
    """For each person, hands that vary as the bundled weights say. A person is always the same."""
    weights = read_matcher().weights
    among = np.linalg.cholesky(weights.covariance)
    within = np.linalg.cholesky(weights.revisit_covariance / 2)  # that of a difference of two
    for person in range(first, people):
        draws = np.random.default_rng(person).standard_normal((visits + 1, 2, len(TOP_VIEW)))
        tops = weights.mean + among @ draws[0, 0] + draws[1:, 0] @ within.T
        tops[:, draws[0, 1] > NormalDist().inv_cdf(1 - GAP_SHARE)] = np.nan
        hands = np.empty((visits, len(NAMES)))
        hands[:, TOP_VIEW], hands[:, SIDE_VIEW] = tops, THICKNESSES_MM
        yield hands


def make_site(folder: Path, rig: Rig, people: int, owner: Template | None = None) -> None:
    """IDs count from 0, which is the owner's if there is one."""
    settings = Settings(
        timezone="UTC", door=DoorSettings(unlock_seconds=0.1), visit=VisitSettings(identify=True)
    )
    create_home(folder, settings, rig)
    templates = (
        (str(number), (number == 0 and owner) or Template.of(list(hands)))
        for number, hands in enumerate(made_up_visits(people, PLACEMENTS))
    )
    act = Act("the benchmark", SystemClock().stamp())
    with open_home(folder) as home, home.database.transaction():
        for typed_id, template in templates:
            home.people.enrol(Person(typed_id), template, act)
