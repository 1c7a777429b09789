import io

import pandas
import pytest

import tcosim

STUDY = """
workloads: [{model: bert-base, task: infer, batch: 4}]
designs:
  - chip: l4
  - chip: tpu-v5e
    vary: {core.matrix.count: [4, 1024]}
"""


def assert_is_the_commands(report, ask, line):
    assert report.json == ask(line)
    # Both go through CSV, so that pandas gives their columns the same types.
    ours, theirs = (
        pandas.read_csv(io.StringIO(text))
        for text in (pandas.DataFrame(report).to_csv(index=False), ask(line, "csv"))
    )
    pandas.testing.assert_frame_equal(ours, theirs, check_dtype=False)


def test_run(ask):
    report = tcosim.run(
        "l4",
        "bert-base",
        task="infer",
        chips=1,
        dtype="fp16",
        changes={"clock": "1 GHz"},
        arguments={"batch": 4},
    )
    line = (
        "run --chip l4 --model bert-base --task infer --chips 1 --dtype fp16 --set clock=1GHz --arg batch=4"
    )
    assert_is_the_commands(report, ask, line)
    assert pandas.DataFrame(report).time_us.sum() == pytest.approx(report.json["time_us"])


def test_cost(ask, tmp_path):
    path = tmp_path / "site.yaml"
    path.write_text("years: 5\n")
    report = tcosim.cost("tpu-v5e", datacenter=path, changes={"volume": 50000})
    assert_is_the_commands(report, ask, f"cost --chip tpu-v5e --datacenter {path} --set volume=50000")
    assert [row["years"] for row in report] == [5]


def test_sweep(ask, tmp_path):
    path = tmp_path / "study.yaml"
    path.write_text(STUDY)
    report = tcosim.sweep(path, jobs=1)
    assert_is_the_commands(report, ask, f"sweep {path}")
    assert list(pandas.DataFrame(report).reason.isna()) == [True, True, False]
    assert [tcosim.sweep(path, out=tmp_path / "out").json["evaluated"] > 0 for _ in range(2)] == [True, False]
    ranking = tmp_path / "out/ranking.csv"
    ranking.write_text(ranking.read_text() + "my notes\n")
    with pytest.raises(tcosim.Error, match="has been edited"):
        tcosim.sweep(path, out=tmp_path / "out")
    tcosim.sweep(path, out=tmp_path / "out", force=True)
    assert "my notes" not in ranking.read_text()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: tcosim.cost("l4", changes={"clok": "1 GHz"}), "did you mean 'clock'"),
        (lambda: tcosim.run("l4", "llama-2-70b", chips=1), "GiB|GB"),
        (lambda: tcosim.sweep("no-such-study.yaml"), "no-such-study.yaml"),
        (lambda: tcosim.sweep(jobs=0), "jobs"),
    ],
)
def test_bad_input_and_misfits_raise_one_error(call, cause):
    with pytest.raises(tcosim.Error, match=cause):
        call()


def test_the_wheel_has_the_detailed_engine(ask):
    report = tcosim.run("tpu-v5e", "lstm", chips=1, engine="detailed", arguments={"batch": 1})
    assert_is_the_commands(
        report, ask, "run --chip tpu-v5e --model lstm --chips 1 --engine detailed --arg batch=1"
    )
