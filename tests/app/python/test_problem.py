import math
import pickle
import sys
import threading

import numpy as np
import pandas
import pytest

import tcosim
from tcosim import Chip, Kernel, Problem

SIZES = {"m": 1000, "n": 3000, "k": 2000}
TILES = {"tile_m": 128, "tile_n": 128, "tile_k": 64, "split_k": 1, "group_m": 8, "stages": 3, "warps": 4}
PINS = {"tile_k": 64, "split_k": 1}


@pytest.fixture(scope="module")
def gemm():
    return Problem(Chip.load("a100-sxm4-80gb"), Kernel.load("gemm"), SIZES)


def test_an_estimate_is_the_kernel_commands(ask):
    expected = ask("kernel gemm --chip l4 --set clock=1.2GHz --dtype int8 --arg m=1000,n=3000,k=2000")
    chip = Chip.load("l4", {"clock": "1.2 GHz"})
    estimate = Problem(chip, Kernel.load("gemm"), SIZES, dtype="int8", sustained=True).estimate({})
    assert estimate.seconds * 1e6 == pytest.approx(expected["time_us"], rel=1e-12)
    assert (estimate.joules, estimate.bound) == (expected["energy_j"], expected["bound"])
    assert f"{expected['time_us']:.2f} us" in repr(estimate)


def test_a_schedule_goes_by_name_or_in_order(gemm):
    row = [TILES[knob] for knob in gemm.knobs]
    seconds = {gemm.estimate(schedule).seconds for schedule in (TILES, row, np.array(row, np.int32))}
    assert len(seconds) == 1
    assert gemm.with_sizes(SIZES | {"k": np.int64(8000)}).estimate(TILES).seconds > 3 * seconds.pop()


def test_a_misfit_says_why(gemm):
    deep = TILES | {"stages": 8}
    estimate = gemm.estimate(deep)
    assert (estimate.fits, estimate.misfit, estimate.seconds) == (False, "scratchpad", math.inf)
    assert estimate.scratchpad_bytes == 8 * 256 * 64 * 2
    assert "256 KiB" in gemm.why_not(deep)
    assert gemm.why_not(TILES) == ""


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
@pytest.mark.parametrize("stages", [3, 8])
def test_an_estimate_can_be_pickled(gemm, protocol, stages):
    estimate = gemm.estimate(TILES | {"stages": stages})
    restored = pickle.loads(pickle.dumps(estimate, protocol))
    for field in gemm.estimate_batch([]).dtype.names:
        assert getattr(restored, field) == getattr(estimate, field)


def test_perfect_code_does_not_fit_under_a_low_cap_on_registers():
    capped = Problem(Chip.load("a100-sxm4-80gb"), Kernel.load("gemm"), SIZES, max_registers=64)
    assert capped.estimate(TILES).misfit == "registers"


def test_tritons_software_keeps_one_buffer_fewer_on_an_a100():
    triton = Problem(Chip.load("a100-sxm4-80gb"), Kernel.load("gemm"), SIZES, software="triton")
    assert triton.estimate(TILES).scratchpad_bytes == 2 * 256 * 64 * 2


def test_a_batch_is_its_estimates_in_any_layout(gemm):
    schedules = gemm.legal(PINS)[::7].copy()
    schedules[0, gemm.knobs.index("tile_k")] = 1 << 14
    schedules[1, 0] = -1
    table = pandas.DataFrame(gemm.estimate_batch(np.asfortranarray(schedules, np.int32)))
    assert list(table.misfit[1:3]) == ["invalid", ""]
    for schedule, record in zip(schedules, table.to_dict("records"), strict=True):
        estimate = gemm.estimate(schedule)
        assert record == {name: getattr(estimate, name) for name in dir(estimate) if name[0] != "_"}
    assert len(gemm.estimate_batch([])) == len(gemm.estimate_batch(gemm.legal({"stages": -1}))) == 0


def test_the_best_are_the_fastest_legal_ones(gemm):
    legal = gemm.legal(PINS)
    assert set(legal[:, gemm.knobs.index("tile_k")]) == {64}
    order = np.argsort(gemm.estimate_batch(legal).seconds, kind="stable")[:5]
    assert [list(schedule.values()) for schedule, _ in gemm.best(5, PINS)] == legal[order].tolist()


@pytest.mark.parametrize("call", ["estimate", "estimate_batch", "best"])
def test_other_threads_run_meanwhile(gemm, call):
    argument = {"estimate": PINS, "estimate_batch": gemm.legal(PINS)[:100], "best": 1}[call]
    others_ran, seen = [], []

    def work():
        for _ in range(200):
            getattr(gemm, call)(argument)
            if others_ran:
                return seen.append(True)

    # With so long an interval, threads take turns only where one lets go of the GIL.
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=work)
        worker.start()
        others_ran.append(True)
        worker.join()
    finally:
        sys.setswitchinterval(usual)
    assert seen


def test_chips_and_kernels_come_from_text_and_paths(gemm, tmp_path):
    (tmp_path / "mine.tile").write_text(Kernel.load("gemm").text)
    kernel = Kernel.load(tmp_path / "mine.tile")
    chip = Chip.parse("name: mine\nbase: a100-sxm4-80gb\n")
    assert (chip.name, kernel.name, kernel.sizes[:4]) == ("mine", "gemm", ["batch", "m", "n", "k"])
    assert Problem(chip, kernel, SIZES).estimate(TILES).seconds == gemm.estimate(TILES).seconds


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda _: Chip.parse("base: l4\nclok: 1 GHz\n", "my.yaml"), "(?s)^my.yaml:2:1: error: .*'clock'"),
        (lambda _: Chip.load("l4", {"clock": 5}), "needs a unit"),
        (lambda _: Kernel.parse("kernel k\nsize 3"), "^kernel.tile:2:6: error: "),
        (lambda _: Kernel.load("gemm", {"m": 4}), "only Triton's IR takes arguments"),
        (lambda _: Problem(Chip.load("l4"), Kernel.load("gemm"), SIZES, software="tritan"), "triton"),
        (lambda gemm: gemm.with_sizes({"m": 4}), "needs a value for the size 'n'"),
        (lambda gemm: gemm.estimate({"tile_mm": 4}), "did you mean 'tile_m'"),
        (lambda gemm: gemm.estimate([1, 2]), "a schedule needs"),
        (lambda gemm: gemm.estimate_batch(gemm.legal(PINS).T), "rows of . integers .tile_m"),
        (lambda gemm: gemm.estimate_batch(gemm.legal(PINS) / 2), "not float64"),
        (lambda gemm: gemm.best(-1), "cannot give -1"),
    ],
)
def test_bad_input_raises_one_error(gemm, call, cause):
    with pytest.raises(tcosim.Error, match=cause):
        call(gemm)


def test_a_data_frame_is_read_by_its_column_names():
    problem = tcosim.Problem(
        tcosim.Chip.load("l4"), tcosim.Kernel.load("gemm"), {"m": 512, "n": 256, "k": 512}
    )
    rows = problem.legal()[:20]
    frame = pandas.DataFrame(rows, columns=problem.knobs)
    reversed_frame = frame[problem.knobs[::-1]]
    assert (problem.estimate_batch(reversed_frame) == problem.estimate_batch(rows)).all()
    with pytest.raises(tcosim.Error, match="no column 'stages'"):
        problem.estimate_batch(frame.drop(columns="stages"))
