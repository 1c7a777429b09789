import ast
import re
import runpy
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import triton
import triton.language as tl

import tcosim

PAGE = (Path(__file__).parents[3] / "docs/python.md").read_text()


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


def test_the_stubs_match_the_module(tmp_path):
    # pybind11 gives each class a metaclass, and a constructor that refuses; their members are still checked.
    allowed = tmp_path / "allowed.txt"
    allowed.write_text(
        "tcosim._core.(Chip|Kernel|Estimate|Problem)\ntcosim._core.(Chip|Kernel|Estimate).__init__\n"
    )
    run_python("-m", "mypy.stubtest", "tcosim._core", "--allowlist", allowed)


def test_the_stubs_have_the_modules_keywords():
    # stubtest cannot see the parameters of pybind11's functions, which only their docstrings show.
    stubs = ast.parse(Path(tcosim.__file__).with_name("_core.pyi").read_text())
    methods = {
        (owner.name, method.name): [argument.arg for argument in method.args.args + method.args.kwonlyargs]
        for owner in stubs.body
        if isinstance(owner, ast.ClassDef)
        for method in owner.body
        if isinstance(method, ast.FunctionDef) and "@property" not in ast.unparse(method)
    }
    assert ("Problem", "best") in methods
    for (owner, name), parameters in methods.items():
        signature = getattr(getattr(tcosim, owner), name).__doc__.splitlines()[0]
        assert re.findall(r"(\w+): ", signature) == parameters


def test_the_hook_imports_nothing_of_triton():
    run_python(
        "-c", "import sys, tcosim; tcosim.triton.prune_configs_by('l4'); assert 'triton' not in sys.modules"
    )
