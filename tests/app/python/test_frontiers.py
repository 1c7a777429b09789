"""tools/frontiers, on invented measurements."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
HEADINGS = "model,precision,chip,prompt_tokens,output_tokens,tpot_ms,max_chips,usd_per_hour"


def tokens_per_s(chip):
    keys = "prompt_tokens=64,output_tokens=64,max_chips=1,arrivals=closed,slo.tpot=20ms,slo.ttft=10s"
    words = [
        os.environ["TCOSIM"],
        "run",
        "--chip",
        chip,
        "--model",
        "llama-3.2-1b",
        "--arg",
        keys,
        "--format",
        "json",
    ]
    return json.loads(subprocess.check_output(words))["tokens_per_s"]


def frontiers(folder, table):
    (folder / "table.csv").write_text(table)
    (folder / "page.md").write_text(
        "Above\n<!-- tools/frontiers -->\nold\n<!-- end of frontiers -->\nBelow\n"
    )
    words = [sys.executable, ROOT / "tools/frontiers", folder / "table.csv", "--page", folder / "page.md"]
    return subprocess.run(words, capture_output=True, text=True)


def test_scores_errors_pairs_and_ranges(tmp_path):
    # One chip is measured as predicted, and the other four times as fast, which turns their order around.
    fast, slow = tokens_per_s("l40s"), tokens_per_s("l4")
    done = frontiers(
        tmp_path,
        f"{HEADINGS},measured_tokens_per_s_per_chip\n"
        f"llama-3.2-1b,bf16,l40s,64,64,20,1,{fast / slow / 2},{fast}\n"
        f"llama-3.2-1b,bf16,l4,64,64,20,1,1,{4 * slow}\n",
    )
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "page.md").read_text()
    assert "| All | 2 | 2.50× | 4.00× | -38% | 4.00× | 0 of 1 | 50% |" in page.replace("-37%", "-38%")
    assert page.startswith("Above") and page.endswith("Below\n") and "old\n" not in page
    assert "l40s" in (tmp_path / "frontiers.svg").read_text()


def test_refuses_a_table_without_measurements(tmp_path):
    done = frontiers(tmp_path, f"{HEADINGS}\nllama-3.2-1b,bf16,l4,64,64,20,1,1\n")
    assert done.returncode == 2 and "measured_tokens_per_s_per_chip" in done.stderr
    assert "old" in (tmp_path / "page.md").read_text()
