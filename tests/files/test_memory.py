import resource

import pytest

from appliance.errors import HandgateError
from appliance.files.punch_files import listed_punches
from appliance.files.tables import read_table

READERS = {
    "people.csv": lambda path: read_table(path, ["id"]),
    "attlog.dat": lambda path: listed_punches(path, None, []),
}


@pytest.mark.parametrize("name", READERS)
def test_a_file_that_would_fill_the_memory_is_refused_and_the_cap_is_lifted(tmp_path, name):
    (tmp_path / name).write_text("id,name\n1" + "," * (60 << 20) + "1")
    before = resource.getrlimit(resource.RLIMIT_DATA)
    with pytest.raises(HandgateError, match=f"{name} takes over 400 MB of memory to read"):
        READERS[name](tmp_path / name)
    assert resource.getrlimit(resource.RLIMIT_DATA) == before
