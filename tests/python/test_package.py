import re
import runpy
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import triton
import triton.language as tl

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text()


def run_python(*words):
    result = subprocess.run([sys.executable, *words], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_manuals_code_runs(tmp_path, use_gpu):
    install = re.search(r"```sh\n(.*?)```", PAGE, re.S)[1]
    blocks = re.findall(r"```python\n(.*?)```", PAGE, re.S)
    assert len((install + blocks[0]).splitlines()) < 30
    script = tmp_path / "manual.py"
    script.write_text("\n".join(blocks))
    page = runpy.run_path(str(script))
    assert len(page["ranking"]) == len(page["configs"]) == 162
    assert page["costs"].tco_usd.is_monotonic_decreasing

    use_gpu(90)
    compiled = page["matmul"].warmup(
        *[triton.MockTensor(tl.float16)] * 3, 4096, 4096, 4096, grid=page["grid"]
    )
    assert len(compiled) == 5
    assert all(0 < kernel.metadata.shared <= 227 * 1024 for kernel in compiled)


def test_the_wheel_has_types_and_nothing_of_the_cpp_install():
    files = {str(file) for file in metadata.files("tcosim") if ".dist-info" not in str(file)}
    assert {"tcosim/py.typed", "tcosim/_core.pyi"} <= files
    assert all(file.startswith("tcosim/") for file in files)


def test_the_stubs_match_the_module():
    run_python("-m", "mypy.stubtest", "tcosim._core")


def test_the_hook_imports_nothing_of_triton():
    run_python(
        "-c", "import sys, tcosim; tcosim.triton.prune_configs_by('l4'); assert 'triton' not in sys.modules"
    )
