"""Lists the names that users' scripts and files may rely on. Run it in a release's folder to record them."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

SCHEMAS = "chip study model datacenter process memory technology setup software family".split()
GEMM = "kernel gemm --chip l4 --arg m=256,n=256,k=256"
# What a new release records. An earlier one is asked only the questions in its own record.
QUESTIONS = [
    "sweep study.yaml --out results",
    "sweep mix.yaml",
    "sweep work.yaml",
    "sweep study.yaml --out shards --shard 1/2",
    "export results",
    "report results",
    "whatif --chip chip.yaml --model lstm --arg batch=8",
    "whatif --chip chip.yaml --model lstm --arg batch=8 --set cores=2",
    "run --chip l4 --model lstm",
    "run --chip l4 --model llama-3.2-1b --arg prompt_tokens=128,output_tokens=16",
    "run --chip l40s --model llama-3.2-1b --task train --chips 1 --arg batch=4,tokens=1000000",
    GEMM,
    f"{GEMM} --shuffles 2",
    "cost --chip chip.yaml",
    "cost --chip l4 --set rent=1USD/h",
    "run --chip l4 --model llama-3.2-1b --arg prompt_tokens=128,output_tokens=16,pools.decode=l40s",
    "predict timings.csv",
    "validate timings.csv",
    "predict serving.csv",
    "validate serving.csv",
    "calibrate timings.csv --chip l4",
    "inspect l4",
    "inspect llama-3.2-1b --arg context=128",
    "list",
    "curve curve.yaml --speeds 10,20",
    "run --chip l4 --model config.json --software software.yaml --arg family=family.yaml,trace=trace.jsonl",
    "run --chip l4 --model llama-3.2-1b --chips 1 --arg trace=bench.json",
    "predict bench.json",
    "predict training.csv",
    "validate training.csv",
    "predict experts.csv",
    "calibrate serving.csv --chip l4",
    "inspect family.yaml",
]


def tcosim(line, folder):
    done = subprocess.run([os.environ["TCOSIM"], *line.split()], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fields_of(value, path=""):
    if isinstance(value, list):
        return {field for item in value for field in fields_of(item, path)}
    if isinstance(value, dict):
        return {field for name, item in value.items() for field in fields_of(item, f"{path}.{name}")}
    return {path[1:]}


def keys_of(schema, path):
    """Dotted spellings are left out, since they follow from the nested ones."""
    keys = {f"{path}={choice}" for choice in schema.get("enum", [])}
    for name, inner in schema.get("properties", {}).items():
        if "." not in name:
            keys |= {f"{path}.{name}"} | keys_of(inner, f"{path}.{name}")
    for inner in [*schema.get("anyOf", []), *schema.get("allOf", []), *filter(None, [schema.get("items")])]:
        keys |= keys_of(inner, path)
    return keys


def surface(release, questions):
    """A set of names for each command, kind of file and question."""
    names = {}
    with tempfile.TemporaryDirectory() as folder:
        for file in filter(Path.is_file, release.iterdir()):
            Path(folder, file.name).write_bytes(file.read_bytes())
        for command in re.findall(r"^  (\w+) {3,}", tcosim("--help", folder), re.M):
            flags = re.findall(r"^ +(?:-\w, ?)?(--[\w-]+)", tcosim(f"{command} --help", folder), re.M)
            names[f"flags of {command}"] = set(flags)
        for kind in SCHEMAS:
            schema = json.loads(tcosim(f"schema {kind}", folder))
            for path, part in [(kind, schema), *schema["definitions"].items()]:
                for key in keys_of(part, path.removesuffix("-value")):
                    group, name = key.split(".", 1)
                    names.setdefault(f"keys of {group}", set()).add(name)
        for question in questions:
            answer = json.loads(tcosim(f"{question} --format json", folder))
            names[f"fields of {question}"] = fields_of(answer)
            for entry in answer.get("entries", []):
                names.setdefault(f"catalogue of {entry['kind']}", set()).add(entry["name"])
    return names


if __name__ == "__main__":
    for title, group in surface(Path.cwd(), QUESTIONS).items():
        print(f"{title}:", *sorted(group))
