from types import SimpleNamespace

import numpy as np
import pytest

from appliance.matching.template import Template
from tests.soak import card as cards
from tests.soak import stills
from tests.soak.outside import Pi


@pytest.fixture(scope="session")
def studio(tmp_path_factory, low_rig, reader_for):
    stills.render(folder := tmp_path_factory.mktemp("stills"), low_rig)
    hands = [reader_for(low_rig).read(x).millimetres for x in np.load(folder / "fulls.npy")]
    templates = {
        person: Template.of([hands[stills.still_of(person, n)] for n in range(stills.PLACEMENTS)])
        for person in stills.PEOPLE
    }
    return SimpleNamespace(folder=folder, rig=low_rig, templates=templates)


@pytest.fixture
def card(tmp_path):
    with cards.mounted(tmp_path / "card") as mounted:
        yield mounted


@pytest.fixture
def pi(tmp_path, card, studio):
    return Pi(tmp_path / "pi", tmp_path / "card/home", studio)
