"""The commands of the manual and of each `--help`, as a reader would type them; completion and schemas."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STUDY = "workloads: [{model: lstm}]\ndesigns: [{chip: tpu-v5e, vary: {cores: [1, 2]}}]\n"
ARRAY = """[architecture_presets]
ArrayHeight: 32
ArrayWidth: 32
IfmapSramSzkB: 64
FilterSramSzkB: 64
OfmapSramSzkB: 64
Dataflow: ws
"""


def shell(script, folder):
    path = f"{Path(os.environ['TCOSIM']).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{script}\n{done.stderr}"
    return done.stdout


def blocks(page):
    """The language, any title, and the text of each."""
    return re.findall(r"^```(\w+)(?: title=(\S+))?\n(.*?)^```", page.read_text(), re.S | re.M)


def supply_files(script, folder):
    """Writes those that a reader is taken to have."""
    draw = random.Random(1)
    timings = "chip,dtype,m,n,k,measured_us\n" + "".join(
        f"h100-sxm5,bf16,{128 * i},1024,1024,{5 + i}\n" for i in range(1, 13)
    )
    runs = [
        {
            "model_id": "meta-llama/Llama-3.2-1B",
            "max_concurrency": clients,
            "completed": 4 * clients,
            "total_input_tokens": 512 * clients,
            "total_output_tokens": 128 * clients,
            "mean_tpot_ms": 2 + clients / 20,
            "median_ttft_ms": 20 + clients,
        }
        for clients in range(1, 13)
    ]
    files = {
        "runs.json": "\n".join(map(json.dumps, runs)),
        "timings.csv": timings,
        "my-timings.csv": timings,
        "requests.csv": "timestamp,prompt_tokens,output_tokens\n"
        + "".join(f"{i / 2},{draw.randint(200, 2000)},{draw.randint(20, 200)}\n" for i in range(200)),
        "study.yaml": None if re.search(r"^tcosim init *(#|$)", script, re.M) else STUDY,
        "scale.cfg": ARRAY,
        "Resnet50.csv": "Layer,H,W,R,S,C,K,Stride,\nconv,56,56,3,3,64,64,1,\n",
        "attention.ttir": (ROOT / "tests/kernel/triton/fixtures/causal_attention.ttir").read_text(),
        "fused_mlp.tile": next(
            text for *_, text in blocks(ROOT / "docs/ir.md") if "kernel fused_mlp" in text
        ),
    }
    for name, text in files.items():
        if text and name in script:
            (folder / name).write_text(text)


def commands_of(page):
    lines = [line for language, _, text in blocks(page) if language == "sh" for line in text.splitlines()]
    # test_sweeps.py has a cluster, and the other flag needs measurements that are not ours.
    return [
        line
        for line in lines
        if re.match(r"tcosim |source ", line) and not re.search("--slurm|--in-place", line)
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.name)
def test_a_pages_commands_run(page, tmp_path):
    script = "\n".join(commands_of(page))
    supply_files(script, tmp_path)
    for _, title, text in blocks(page):
        if title:
            (tmp_path / title).write_text(text)
    shell(script, tmp_path)


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.S | re.M)
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], (
                f"{page.name}: {path}#{anchor}"
            )


def test_each_help_has_examples_that_run(tmp_path):
    commands = re.findall(r"^  (\w+) {3,}", shell("tcosim --help", tmp_path), re.M)
    assert len(commands) >= 15
    examples = []
    for command in commands:
        own = re.findall(
            rf"^ *(tcosim {command}\b.*)",
            shell(f"tcosim {command} --help", tmp_path).partition("Examples:")[2],
            re.M,
        )
        assert own, command
        examples += own
    supply_files("\n".join(examples), tmp_path)
    shell("\n".join(examples), tmp_path)


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "study.yaml").write_text("mine")
    assert "exists already" in shell("! tcosim init 2>&1", tmp_path)
    assert (tmp_path / "study.yaml").read_text() == "mine"
    assert "TCO" in shell("tcosim init simt-chip --out 'a b.yaml' | sed 's/.*run: //' | sh", tmp_path)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("wh", ["whatif"]),
        ("whatif --vers", ["--versus"]),
        ("run --model x --chip h1", ["h100-sxm5", "h1 of mine.yaml"]),
        ("cost --chip l4 --format j", ["json"]),
        ("sweep build", ["build-or-buy"]),
        ("init si", ["simt-chip"]),
        ("sweep --out re", []),
    ],
)
def test_completion(typed, offered, tmp_path):
    (tmp_path / "h1 of mine.yaml").touch()
    words = f"COMP_WORDS=(tcosim {typed}); COMP_CWORD={len(typed.split())}"
    script = f"source <(tcosim completion); {words}; _tcosim || true"
    assert (
        shell(script + '; for word in "${COMPREPLY[@]}"; do echo "$word"; done', tmp_path).splitlines()
        == offered
    )


def validator(kind):
    schema = json.loads(shell(f"tcosim schema {kind}", ROOT))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.mark.parametrize(
    ("kind", "patterns"),
    [
        ("chip", ["models/chips/*", "configs/starters/*chip.yaml"]),
        ("study", ["configs/studies/*", "configs/starters/study.yaml"]),
        ("model", ["configs/models/*.yaml"]),
        ("datacenter", ["configs/datacenters/*"]),
        ("process", ["models/processes/*"]),
        ("memory", ["models/memories/*"]),
        ("technology", ["models/technology/*"]),
        ("setup", ["models/setups/*"]),
        ("software", ["models/software/*"]),
    ],
)
def test_a_schema_takes_the_catalogue_and_no_unknown_key(kind, patterns):
    check = validator(kind)
    files = [file for pattern in patterns for file in ROOT.glob(pattern)]
    for file in files:
        check.validate(yaml.safe_load(file.read_text()))
    assert not check.is_valid(yaml.safe_load(files[0].read_text()) | {"nonesuch": 1})


def test_schemas_take_the_manuals_files_and_catch_slips():
    study = validator("study")
    for page in PAGES:
        for language, _, text in blocks(page):
            if language == "yaml" and "workloads:" in text:
                study.validate(yaml.safe_load(text))
    chip = validator("chip")
    assert chip.is_valid({"core.matrix": {"rate.bf16": 1}, "core": {"matrix.rows": 4}})
    assert not chip.is_valid({"core": {"matrix": {"row": 4}}})
    assert not chip.is_valid({"core.matrix.dataflow": "xs"})
