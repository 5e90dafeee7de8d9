import csv
import io
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.errors import HandgateError
from appliance.files.punch_files import Listed, listed_punches
from appliance.files.tables import SEPARATORS, as_text_cell, read_table


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "trials.csv"

    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return [row.cells for row in read_table(path, ("template", "probe"))]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "template,probe\na|b,c\n",
        "\ufefftemplate,probe\r\na|b,c",
        "template,probe\ra|b,c\r",
        "Template;PROBE\na|b;c\n",
        "probe\ttemplate\nc\ta|b\n",
        'Door trials, May\n\ntemplate, probe,,\n,,,\n "a|b", c ,,\n\n',
        "sep=;\ntemplate;probe\na|b;c\n",
    ],
)
def test_a_file_as_people_save_it(table, text):
    assert table(text) == [{"template": "a|b", "probe": "c"}]


CELLS = st.text('ab é,;"|\t\n', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELLS, CELLS), max_size=5), st.sampled_from(SEPARATORS))
def test_whatever_a_spreadsheet_writes_comes_back(table, rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("template", "probe"), *rows])
    assert [(row["template"], row["probe"]) for row in table(text.getvalue())] == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a header row with the columns template, probe"),
        ("a,b\n", "needs a header row"),
        ("template,probe\na,b\nc\n", "row 3: probe is empty"),
        ("template,probe\na,b,c\n", "row 2: more cells"),
        ("template,probe,Probe\na,b,c\n", "two columns named probe"),
        pytest.param("template,probe" + "\r" * (1 << 20) + "a,b", "1,048,576 lines", id="long"),
        ('template,probe\na,"b\nc,d\n', "row 2: check its quotation marks"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(table, text, message):
    with pytest.raises(HandgateError, match=message):
        table(text)


def test_other_encodings_are_refused(table):
    with pytest.raises(HandgateError, match="save it as UTF-8"):
        table("template,probe\n", "utf-16")


def test_punches_may_come_down_a_pipe():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb"):
        os.write(writing, b"id,time,direction\n7,08:00,in")
        os.close(writing)
        rows = listed_punches(Path(f"/dev/fd/{reading}"), None, [])
    assert rows == [Listed(2, "7", "", "08:00", "in", "")]


def test_a_formula_stays_text():
    assert [as_text_cell(each) for each in ("=1+1", "-1+1", "-5", "a")] == [
        "'=1+1",
        "'-1+1",
        "-5",
        "a",
    ]
