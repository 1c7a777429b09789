"""What was written against a release, or stored with it, still works. A release's files never change."""

import json
import runpy
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from surface import surface, tcosim

RELEASES = sorted(file.parent for file in (Path(__file__).parents[2] / "releases").glob("*/surface.txt"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "release")


def rows(release, query):
    with closing(sqlite3.connect(release / "stored/sweep.sqlite")) as store:
        return store.execute(query).fetchall()


def test_this_version_is_recorded():
    version = tcosim("--version", None).split()[-1]
    assert version.rpartition(".")[0] in [folder.name for folder in RELEASES]


def test_no_name_is_gone(release):
    recorded = dict(line.split(": ") for line in (release / "surface.txt").read_text().splitlines())
    questions = [title.removeprefix("fields of ") for title in recorded if title.startswith("fields of ")]
    today = surface(release, questions)
    for title, names in recorded.items():
        # A run's knobs are those of whichever kernels its software runs, and `kernel` is checked for its own.
        gone = set(names.split()) - today[title]
        assert {name for name in gone if not name.startswith("operators.schedule.")} == set(), title


def test_its_python_client_passes(release, monkeypatch):
    monkeypatch.chdir(release)
    runpy.run_path("client.py")


def test_its_store_gives_back_a_design_without_the_users_files(release):
    [(design, die_area)] = rows(
        release, "select design, die_area_mm2 from results order by perf_per_tco desc limit 1 offset 1"
    )
    (release / "chip.yaml").unlink()
    (release / "study.yaml").unlink()
    assert json.loads(tcosim("export stored 2 --format json", release))["design"] == design
    tcosim("export stored 2 --out best.yaml", release)
    keys = json.loads(tcosim("inspect best.yaml --format json", release))["keys"]
    assert [key["value"] for key in keys if key["key"] == "core.matrix.count"] == ["8"]
    cost = json.loads(tcosim("cost --chip best.yaml --format json", release))
    # A later release may correct the model.
    assert cost["die_area_mm2"] == pytest.approx(die_area, rel=0.25)


@pytest.mark.parametrize("release", RELEASES[1:], indirect=True, ids=lambda folder: folder.name)
def test_its_checksums_still_tell_which_outputs_were_edited(release):
    """Release 0.1 wrote none."""
    for name, command in [
        ("winner.yaml", "export stored 2 --out stored/winner.yaml"),
        ("ranking.csv", "sweep study.yaml --out stored"),
    ]:
        output = release / "stored" / name
        written = output.read_bytes()
        output.write_bytes(written + b"# my notes\n")
        with pytest.raises(AssertionError, match="has been edited"):
            tcosim(command, release)
        output.write_bytes(written)
        tcosim(command, release)
    assert list(release.glob("stored/*.bak")) == []


def test_its_study_goes_on_in_its_store_and_nothing_is_lost(release):
    before = rows(release, "select * from results"), rows(release, "select * from timings")
    study = release / "study.yaml"
    study.write_text(study.read_text().replace("9 GHz", "1.2 GHz"))
    assert len(json.loads(tcosim("sweep study.yaml --out stored --format json", release))["ranking"]) == 4
    assert set(before[0]) < set(rows(release, "select * from results"))
    assert set(before[1]) < set(rows(release, "select * from timings"))
