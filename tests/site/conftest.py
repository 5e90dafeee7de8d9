import pytest

from tests.conftest import absent
from tests.site.doors import Door, Site
from tests.site.servers import (
    Mosquitto,
    mosquitto_program,
    postgres_programs,
    running_postgres,
    servers_folder,
)


@pytest.fixture(scope="session")
def postgres():
    if not postgres_programs():
        absent("PostgreSQL is not installed")
    with running_postgres(fsync="off") as server:
        yield server


@pytest.fixture
def mosquitto():
    if not mosquitto_program():
        absent("Mosquitto is not installed")
    with servers_folder() as folder:
        yield (broker := Mosquitto(folder))
        broker.stop()


@pytest.fixture
def site(tmp_path, postgres):
    with (made := Site(tmp_path, postgres)).stack:
        yield made


@pytest.fixture
def doors(site):
    """Two, in step, which know 0042 and 7."""
    front, back = site.door("front"), site.door("back")
    front.load("id,name,payroll_id\n0042,Ada Byron,001001\n7,Mary Jackson,001002\n")
    site.settle()
    return front, back


@pytest.fixture
def alone(tmp_path):
    (door := Door(tmp_path, None)).load("id,name\n0042,Ada Byron\n7,Mary Jackson\n")
    return door
