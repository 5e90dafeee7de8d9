import pytest

from tests.attendance.office import Office


@pytest.fixture
def office(tmp_path, monkeypatch):
    return Office(tmp_path, patch=monkeypatch)
