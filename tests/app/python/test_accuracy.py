"""tools/accuracy, on invented measurements and a temporary copy of the accuracy page."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
# The times are far too long, so any longer one is further from the prediction.
GEMMS = """source,chip,dtype,m,n,k,measured_us
deepbench,t4,fp16,512,512,512,100
deepbench,t4,fp16,1024,512,512,200
deepbench,t4,fp32,512,512,512,400
"""
COLLECTIVES = "source,chip,op,ranks,bytes,measured_us\naic-nccl,h100-sxm5,all_gather,2,1024,9\n"
SERVING = """source,model,chip,chips,dtype,concurrency,prompt_tokens,output_tokens,measured_tpot_ms
serve-vllm,llama-3.2-1b,h100-sxm5,1,bf16,2,64,16,20
"""
PAIRS = "| Chip | Constants from |\n|---|---|\n| `t4` | `v100-sxm2` |\n"
TABLE = re.compile(r"(<!-- tools/accuracy: (\w+) -->\n)(.*?)(<!-- end of \2 -->)", re.S)


def accuracy(folder, *flags):
    words = [sys.executable, ROOT / "tools/accuracy", folder, "--page", folder / "page.md", *flags]
    return subprocess.run(words, capture_output=True, text=True)


def complaints(folder):
    done = accuracy(folder, "--check")
    assert done.returncode == 1, done.stdout + done.stderr
    return done.stderr


def edit(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def rows(folder, name):
    text = next(table[3] for table in TABLE.finditer((folder / "page.md").read_text()) if table[2] == name)
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in text.strip().splitlines()[2:]]


@pytest.fixture
def folder(tmp_path):
    """Tables, and a page that the tool has written from them."""
    (tmp_path / "recent").mkdir()
    (tmp_path / "gemm.csv").write_text(GEMMS)
    (tmp_path / "serving.csv").write_text(SERVING)
    (tmp_path / "recent/collective.csv").write_text(COLLECTIVES)
    page = (ROOT / "docs/accuracy.md").read_text()
    (tmp_path / "page.md").write_text(
        TABLE.sub(lambda table: table[1] + (PAIRS if table[2] == "unfitted" else table[3]) + table[4], page)
    )
    done = accuracy(tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    return tmp_path


def test_a_rewrite_changes_only_the_tables_and_the_plot(folder, ask):
    page = (folder / "page.md").read_text()
    assert TABLE.sub("", page) == TABLE.sub("", (ROOT / "docs/accuracy.md").read_text())
    assert "3 rows" in (folder / "page.svg").read_text()

    fp16, fp32 = sorted(ask(f"validate {folder}/gemm.csv")["groups"], key=lambda group: group["dtype"])
    mean = (2 * fp16["mean_error"] + fp32["mean_error"]) / 3
    assert rows(folder, "summary")[0] == ["gemm", "3", "1", f"{mean:.1%}"]
    assert [row[0] for row in rows(folder, "summary")] == ["gemm", "collective", "serving"]
    assert ["gemm", "t4", "fp16", "deepbench", "2", f"{fp16['mean_error']:.1%}"] in [
        row[:6] for row in rows(folder, "kernels")
    ]
    assert [row[:3] for row in rows(folder, "serving")] == [["serving", "h100-sxm5", "llama-3.2-1b"]]

    assert accuracy(folder).returncode == 0
    assert (folder / "page.md").read_text() == page


def test_a_pair_scores_16_bit_gemms_with_the_other_chips_constants(folder, ask):
    (folder / "chip.yaml").write_text("base: t4\nconstants_from: v100-sxm2\n")
    groups = ask(f"validate {folder}/gemm.csv --chip {folder}/chip.yaml")["groups"]
    error = next(group["mean_error"] for group in groups if group["dtype"] == "fp16")
    assert rows(folder, "unfitted") == [["t4", "v100-sxm2", "fp16", "deepbench", "2", f"{error:.1%}"]]


def test_the_check_names_each_worse_group_and_writes_nothing(folder):
    assert accuracy(folder, "--check").returncode == 0
    page = (folder / "page.md").read_text()
    (folder / "page.svg").unlink()
    edit(folder / "gemm.csv", ",100\n", ",1000\n")
    edit(folder / "serving.csv", ",20\n", ",200\n")
    assert re.findall(r"(.*): the mean error rose", complaints(folder)) == [
        "gemm t4 fp16 deepbench",
        "serving h100-sxm5 llama-3.2-1b bf16 serve-vllm",
        "t4 with the constants of v100-sxm2 fp16 deepbench",
    ]
    assert (folder / "page.md").read_text() == page
    assert not (folder / "page.svg").exists()


@pytest.mark.parametrize(("points_worse", "status"), [(-5, 0), (0.09, 0), (0.11, 1)])
def test_the_check_allows_a_tenth_of_a_point(folder, ask, points_worse, status):
    error = ask(f"validate {folder}/serving.csv")["groups"][0]["mean_error"]
    stated = f"{100 * error - points_worse:.3f}%"
    edit(folder / "page.md", f"`serve-vllm` | 1 | {error:.1%}", f"`serve-vllm` | 1 | {stated}")
    assert accuracy(folder, "--check").returncode == status


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("gemm.csv", "deepbench,t4,fp16,1024,512,512,200\n", "", "deepbench: scored rows fell from 2 to 1"),
        ("gemm.csv", "deepbench,t4,fp32,512,512,512,400\n", "", "t4 fp32 deepbench: on the page, but not"),
        ("gemm.csv", ",400\n", ",400\ndeepbench,l4,fp16,64,64,64,9\n", "l4 fp16 deepbench: scored, but not"),
        ("gemm.csv", ",400\n", ",400\ndeepbench,nonesuch,fp16,64,64,64,9\n", "gemm.csv:5: nonesuch"),
        ("page.md", "`serve-vllm` | 1 |", "`serve-vllm` | one |", "the page's figures cannot be read"),
    ],
)
def test_the_check_fails_when_the_page_and_the_tables_differ(folder, file, old, new, complaint):
    edit(folder / file, old, new)
    assert complaint in complaints(folder)


@pytest.mark.parametrize(("chip", "other"), [("l4", "t4"), ("t4", "nonesuch")])
def test_a_pair_that_cannot_be_scored_stays_on_the_page_and_fails_the_check(folder, chip, other):
    edit(folder / "page.md", "<!-- end of unfitted", f"| {chip} | {other} |\n<!-- end of unfitted")
    assert accuracy(folder).returncode == 0
    assert rows(folder, "unfitted")[-1] == [chip, other, "", "", "", ""]
    assert f"{chip} with the constants of {other}: " in complaints(folder)


def test_variants_are_groups_of_their_own(folder, monkeypatch):
    program = folder / "with-variants"
    program.write_text(f"""#!{sys.executable}
import json, subprocess, sys
report = json.loads(subprocess.check_output([{os.environ["TCOSIM"]!r}, *sys.argv[1:]]))
report["groups"] += [group | {{"variant": "nvfp4"}} for group in report["groups"] if group["dtype"] == "fp32"]
print(json.dumps(report))
""")
    program.chmod(0o755)
    monkeypatch.setenv("TCOSIM", str(program))
    assert "gemm t4 fp32 nvfp4 deepbench: scored, but not on the page" in complaints(folder)
    assert accuracy(folder).returncode == 0
    assert accuracy(folder, "--check").returncode == 0


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("page.md", "<!-- end of serving -->", "", "end of serving"),
        ("gemm.csv", "measured_us", "time", "measured_us"),
    ],
)
def test_bad_input_leaves_the_page_alone(folder, file, old, new, message):
    edit(folder / file, old, new)
    page = (folder / "page.md").read_text()
    done = accuracy(folder)
    assert done.returncode == 2
    assert message in done.stderr
    assert (folder / "page.md").read_text() == page


def test_a_folder_with_no_tables_is_refused(tmp_path):
    done = accuracy(tmp_path, "--check")
    assert done.returncode == 2
    assert "has none of gemm.csv" in done.stderr
