import pytest

from tests.attendance.office import Office


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)
