"""Sweeps as whole processes: killed, short of room, side by side, and on a real Slurm."""

import contextlib
import json
import os
import resource
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

STUDY = """\
workloads: [{model: lstm, task: infer, batch: 8, chips: 1}]
designs:
  - chip: tpu-v5e
    vary:
      core.matrix.count: [1, 2, 4]
      clock: {from: 1 GHz, to: 1.5 GHz, step: %s}
"""
SMALL = STUDY % "50 MHz"
MEDIUM = STUDY % "250 kHz"
ENDLESS = STUDY % "1 kHz"
# Each would hide tcosim's jobs from squeue or scancel, or make sbatch block.
USERS_DEFAULTS = (
    "env SQUEUE_PARTITION=other SQUEUE_ACCOUNT=other SQUEUE_QOS=other SQUEUE_STATES=SUSPENDED "
    "SQUEUE_NAMES=other SQUEUE_USERS=nobody SQUEUE_FORMAT2=Name SCANCEL_PARTITION=other SCANCEL_NAME=other "
    "SCANCEL_STATE=SUSPENDED SCANCEL_USER=nobody SBATCH_WAIT=1"
)
WITH_SLURM = Path(__file__).parents[3] / "tools/with-slurm"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sweep(study, out, *flags):
    name = f"study {len(study)}'s.yaml"
    if not Path(name).exists():
        Path(name).write_text(study)
    return [os.environ["TCOSIM"], "sweep", name, "--format", "json", "--out", out, *flags]


def run(words, **options):
    return subprocess.run(words, capture_output=True, text=True, check=False, timeout=300, **options)


def answer(words):
    done = run(words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def query(out, sql):
    store = sqlite3.connect(f"file:{out}/sweep.sqlite?mode=rw", uri=True, timeout=60)
    with contextlib.closing(store):
        return store.execute(sql).fetchone()[0]


def timings(out):
    try:
        return query(out, "SELECT count(*) FROM timings")
    except sqlite3.OperationalError:
        return 0


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    (folder / "study.yaml").write_text(MEDIUM)
    return answer([os.environ["TCOSIM"], "sweep", folder / "study.yaml", "--format", "json"])


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_sweep_goes_on_from_its_store(whole, how):
    with subprocess.Popen(sweep(MEDIUM, "out", "--jobs", "1"), stdout=subprocess.DEVNULL) as process:
        while timings("out") == 0 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(how)
    assert query("out", "PRAGMA integrity_check") == "ok"
    kept = timings("out")
    resumed = answer(sweep(MEDIUM, "out"))
    assert kept > 0
    assert resumed["evaluated"] == whole["evaluated"] - kept
    assert resumed["ranking"] == whole["ranking"]


@pytest.mark.parametrize(("flags", "advice"), [(["--out", "out"], "same command again"), ([], "with --out")])
def test_ctrl_c_says_how_to_resume(flags, advice):
    words = [*sweep(ENDLESS, "out")[:-2], *flags]
    main, terminal = os.openpty()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b" designs" not in shown:
            shown += os.read(main, 4096)
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(OSError):
            while more := os.read(main, 4096):
                shown += more
    os.close(main)
    assert process.returncode == -signal.SIGINT
    assert advice in shown.decode()
    assert "error" not in shown.decode()


def test_a_full_disk_is_reported_and_damages_nothing(whole):
    def leave_little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    stopped = run(sweep(MEDIUM, "out"), preexec_fn=leave_little_room)
    assert stopped.returncode == 1
    assert "make room" in stopped.stderr
    assert query("out", "PRAGMA integrity_check") == "ok"
    assert answer(sweep(MEDIUM, "out"))["ranking"] == whole["ranking"]


def test_runs_on_one_folder_do_no_harm(whole):
    processes = [subprocess.Popen(sweep(MEDIUM, "out"), stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert json.loads(Path("out/ranking.json").read_text())["ranking"] == whole["ranking"]
    assert query("out", "SELECT count(*) FROM results") == whole["designs"]


def test_a_killed_sweep_of_a_changed_study_leaves_no_old_results():
    answer(sweep(SMALL, "out"))
    Path("out/ranking.csv").chmod(0o600)
    before = timings("out")
    with subprocess.Popen(sweep(ENDLESS, "out", "--jobs", "1"), stdout=subprocess.DEVNULL) as process:
        while timings("out") == before and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert not [*Path("out").glob("ranking.*"), *Path("out").glob("report.*")]
    assert "has not ended" in run([os.environ["TCOSIM"], "report", "out"]).stderr
    assert answer(sweep(SMALL, "out"))["evaluated"] == 0
    assert Path("out/ranking.csv").stat().st_mode & 0o777 == 0o600


def test_studies_that_race_for_one_folder_leave_the_files_of_one():
    commands = [sweep(SMALL + f"name: {name}\n", "out") for name in ("a", "bb", "ccc", "dddd")]
    processes = [subprocess.Popen(words, stdout=subprocess.DEVNULL) for words in commands]
    assert [process.wait() for process in processes] == [0] * 4
    name = json.loads(Path("out/ranking.json").read_text())["name"]
    assert f"<title>{name}</title>" in Path("out/report.html").read_text()
    assert answer([os.environ["TCOSIM"], "report", "out", "--format", "json"])["name"] == name


def test_without_slurm_the_flag_says_so():
    done = run(sweep(SMALL, "out", "--slurm", "2"), env={"PATH": "/nowhere"})
    assert done.returncode == 1
    assert "sbatch cannot be started" in done.stderr


@pytest.fixture
def on_slurm():
    """Runs a shell's script beside a cluster, with a command as its "$@"."""
    if os.geteuid() != 0:
        pytest.skip("left out: only root can start Slurm")
    if run(["unshare", "--net", "--pid", "--kill-child", "--mount-proc", "true"]).returncode != 0:
        pytest.skip("left out: this machine gives Slurm no namespaces of its own")
    return lambda script, words: run([WITH_SLURM, "bash", "-c", script, "bash", *words])


def test_slurm_runs_the_shards_with_the_users_options(on_slurm):
    out = "100% o'ut"
    done = on_slurm(
        f'{USERS_DEFAULTS} "$@" && squeue --states=all --noheader --format=%j >names',
        sweep(SMALL, out, "--slurm", "3", "--", "--job-name", "my study", "--time=5", "--quiet"),
    )
    assert done.returncode == 0, done.stderr
    assert "submitted again" not in done.stderr
    assert Path("names").read_text().splitlines() == ["my study"] * 3
    assert "33 of 33 designs" in done.stderr
    assert "Shard 3 of 3" in Path(out, "shard-3-of-3.log").read_text()
    assert json.loads(done.stdout)["evaluated"] == 0
    assert json.loads(done.stdout)["ranking"] == answer(sweep(SMALL, "local"))["ranking"]


def test_slurm_gets_a_failed_shard_once_more(on_slurm):
    # Held jobs wait, so that the first shard can be made to fail once, and the second twice.
    script = """
        "$@" & sweep=$!
        held() { until squeue --noheader --array --format=%i | grep -x "[0-9]*_$1"; do sleep 0.1; done; }
        scancel "$(held 1)"; sleep 0.5; scontrol release "$(held 1)"
        scancel "$(held 2)"; sleep 0.5; scancel "$(held 2)"
        wait $sweep
    """
    done = on_slurm(script, sweep(SMALL, "out", "--slurm", "2", "--", "--hold"))
    assert done.returncode == 1
    assert done.stderr.count("is submitted again") == 2
    assert "shard 2 of 2 failed twice" in done.stderr
    assert 0 < answer(sweep(SMALL, "out"))["evaluated"] < 33


def test_ctrl_c_cancels_the_jobs_on_slurm(on_slurm):
    script = f"""
        set -m; {USERS_DEFAULTS} "$@" & sweep=$!
        until squeue --noheader --states=running | grep -q .; do sleep 0.1; done
        kill -INT -$sweep; wait $sweep; echo $?
        squeue --noheader --states=pending,running
    """
    done = on_slurm(script, sweep(ENDLESS, "out", "--slurm", "3"))
    assert done.stdout == "130\n"
    assert "Cancelled Slurm job" in done.stderr


def test_over_a_thousand_shards_fit_slurms_default_limit_on_arrays(on_slurm):
    # All are held, and only the last of the first array and two of the second run.
    script = """
        "$@" & sweep=$!
        until (($(squeue --noheader --array | wc -l) == 1002)); do sleep 0.1; done
        scontrol release 1_999,2_0,2_2
        until (($(squeue --noheader --array | wc -l) == 999)); do sleep 0.1; done
        kill $sweep; wait $sweep
        squeue --noheader --states=pending,running
    """
    done = on_slurm(script, sweep(SMALL, "out", "--slurm", "1002", "--", "--hold"))
    assert done.stdout == ""
    assert "submitted again" not in done.stderr
    for shard in (999, 1000, 1002):
        assert f"Shard {shard} of 1002" in Path(f"out/shard-{shard}-of-1002.log").read_text().replace(",", "")


def test_what_sbatch_refuses_is_shown(on_slurm):
    done = on_slurm('"$@"', sweep(SMALL, "out", "--slurm", "2", "--", "--partition=none"))
    assert done.returncode == 2
    assert "invalid partition" in done.stderr
