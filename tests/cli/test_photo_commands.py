import csv
import io
import json

import pytest
from PIL import Image

from appliance.files.toml import toml_text
from appliance.simulator.reference import reference_rig


def json_lines(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, rendered):
    folder = tmp_path_factory.mktemp("photos")
    frames = {
        "own": rendered(1),
        "later": rendered(1, shift=(1, 0), turn_degrees=1),
        "other": rendered(2),
        "folded": rendered(1, curled=(3,)),
        "small": rendered(1)[:600, :800],
    }
    for name, frame in frames.items():
        Image.fromarray(frame).save(folder / f"{name}.png", compress_level=1)
    (folder / "empty.png").touch()
    (folder / "rig.toml").write_text(toml_text(reference_rig()))
    return folder


@pytest.fixture(scope="module")
def run(handgate, folder):
    return lambda command, *rest: handgate(command, "--rig", "rig.toml", *rest, cwd=folder)


def test_measure_answers_every_image_in_order(run):
    names = ["./own.png", "empty.png", "folded.png", "small.png"]
    good, empty, folded, small = lines = json_lines(run("measure", "--json", *names))
    assert [line["file"] for line in lines] == names
    assert [line["status"] for line in lines] == ["ok", "error", "retry", "error"]
    assert (len(good["axes"]), len(good["distances"]), good["reason"]) == (16, 14, None)
    assert list(good["fingertips"]) == ["thumb", "index", "middle", "ring", "little"]
    assert 70 < good["axes"]["palm_width"] < 100
    assert (folded["reason"], set(folded["axes"].values())) == ("fingertips hidden", {None})
    assert empty["reason"] == "empty.png is empty"
    assert "800 x 600 pixels, but the rig's camera is 2304 x 1296" in small["reason"]


def test_measure_writes_a_picture_only_when_asked_and_never_over_another(run, folder):
    before = set(folder.iterdir())
    assert "palm_thickness" in run("measure", "own.png").stdout
    assert set(folder.iterdir()) == before
    run("measure", "--draw", "drawn", "own.png", "own.png")
    drawn = [Image.open(path) for path in (folder / "drawn").iterdir()]
    assert [(each.mode, each.size) for each in drawn] == [("RGB", (2304, 1296))] * 2


def test_score_decides_each_row_on_its_own(run, folder):
    (folder / "trials.csv").write_text(
        "template,probe,note\nown.png|empty.png,later.png,=A1\nown.png,later.png\n"
        "own.png,other.png\nown.png,folded.png\nfolded.png,own.png\n"
    )
    result = run("score", "trials.csv")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert list(rows[0]) == ["template", "probe", "note", "distance", "decision"]
    assert [row["decision"] for row in rows] == ["accept", "accept", "reject", "retry", "retry"]
    assert (rows[0]["distance"], rows[0]["note"]) == (rows[1]["distance"], "'=A1")
    assert result.stderr.count("folded.png: place again: fingertips hidden") == 1


def test_score_never_blends_two_people_into_one_template(run, folder):
    (folder / "mixed.csv").write_text("template,probe\nown.png|other.png,other.png\nown.png,a\0b\n")
    result = run("score", "mixed.csv")
    assert [line.rpartition(",")[2] for line in result.stdout.split()[1:]] == ["reject", "retry"]
    assert "other.png is left out of a template" in result.stderr


def test_replay_reads_each_answer_from_the_relay(run):
    lines = json_lines(
        run("replay", "own.png|empty.png", "other.png", "folded.png", "empty.png", "later.png")
    )
    assert [(line["decision"], line["unlocked"]) for line in lines] == [
        ("reject", False),
        ("retry", False),
        ("retry", False),
        ("accept", True),
    ]


def test_replay_says_why_it_could_not_enrol(run):
    result = run("replay", "folded.png", "own.png")
    assert (result.returncode, json.loads(result.stdout)["decision"]) == (1, "retry")
    assert "folded.png: place again: fingertips hidden" in result.stderr


def test_a_real_person_returns_on_another_day_and_a_stranger_is_refused(handgate, pegboard):
    enrol, probes = "p04_01.jpg|p04_02.jpg|p04_03.jpg", ["p04_05.jpg", "p05_01.jpg"]
    lines = json_lines(handgate("replay", "--rig", "rig.toml", enrol, *probes, cwd=pegboard))
    assert [(line["decision"], line["unlocked"]) for line in lines] == [
        ("accept", True),
        ("reject", False),
    ]


def test_a_rig_with_no_mirror_reports_fourteen_axes(handgate, pegboard):
    (line,) = json_lines(
        handgate("measure", "--json", "--rig", "rig.toml", "p01_01.jpg", cwd=pegboard)
    )
    assert (line["status"], len(line["axes"])) == ("ok", 14)
