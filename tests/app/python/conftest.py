import json
import os
import subprocess
import warnings
from types import SimpleNamespace

import pytest
import triton
from triton.backends.compiler import GPUTarget


@pytest.fixture(scope="session", autouse=True)
def empty_triton_cache(tmp_path_factory):
    triton.knobs.cache.dir = str(tmp_path_factory.mktemp("triton"))


@pytest.fixture(autouse=True)
def no_unexpected_warning():
    """`tcosim.triton` shows its warnings even under the filter "error", so that filter cannot fail a test."""
    with warnings.catch_warnings(record=True) as shown:
        yield
    assert [str(warning.message) for warning in shown] == []


@pytest.fixture
def use_gpu():
    """Stands in for a GPU's driver, as far as Triton needs one to tune and compile without launching."""

    def use(capability):
        triton.runtime.driver.set_active(
            SimpleNamespace(
                get_current_device=lambda: capability,
                get_current_stream=lambda device: 0,
                get_current_target=lambda: GPUTarget("cuda", capability, 32),
            )
        )

    return use


@pytest.fixture
def ask():
    """Runs the program that `TCOSIM` names, for its JSON or its CSV."""

    def run(line, form="json"):
        words = [os.environ["TCOSIM"], *line.split(), "--format", form]
        output = subprocess.run(words, capture_output=True, text=True, check=True).stdout
        return json.loads(output) if form == "json" else output

    return run
