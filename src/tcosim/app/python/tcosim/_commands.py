"""The commands `run`, `cost` and `sweep`, whose keywords are their flags."""

import json
import os
from collections.abc import Mapping
from typing import Any

from tcosim import _core

_Name = str | os.PathLike[str]
_Keys = Mapping[str, str | float]


class Report(list[dict[str, Any]]):
    """The rows of a command's CSV, ready for `pandas.DataFrame`. `json` has all of its JSON."""

    json: dict[str, Any]


def run(
    chip: _Name,
    model: _Name,
    *,
    task: str | None = None,
    chips: int | None = None,
    dtype: str | None = None,
    software: _Name | None = None,
    engine: str | None = None,
    changes: _Keys | None = None,
    arguments: _Keys | None = None,
) -> Report:
    """How one workload runs, with a row for each operator.

    `changes` are keys of the chip, and `arguments` those of the workload, such as `prompt_tokens`.
    """
    return _report(
        *_core.run(
            _text(chip),
            _text(model),
            _text(task),
            _text(chips),
            _text(dtype),
            _text(software),
            _text(engine),
            _assignments(changes),
            _assignments(arguments),
        )
    )


def cost(chip: _Name, *, datacenter: _Name | None = None, changes: _Keys | None = None) -> Report:
    """What one chip costs to own, as one row."""
    return _report(*_core.cost(_text(chip), _text(datacenter), _assignments(changes)))


def sweep(
    study: _Name | None = None, *, out: _Name | None = None, jobs: int | None = None, force: bool = False
) -> Report:
    """Ranks a study's designs, with a row for each: the best first, and the infeasible last.

    `force` lets it overwrite result files in `out` that you have edited.
    """
    if jobs is not None and not 1 <= jobs <= 1 << 16:
        raise _core.Error(f"jobs must lie between 1 and {1 << 16}, not {jobs}")
    return _report(*_core.sweep(_text(study), _text(out), jobs or 0, force))


def _text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return "" if value is None else str(value)


def _assignments(keys: Mapping[str, object] | None) -> list[str]:
    return [f"{key}={_text(value)}" for key, value in (keys or {}).items()]


def _cell(value: Any) -> Any:
    return ",".join(_assignments(value)) if isinstance(value, dict) else value


def _report(whole: str, table: str) -> Report:
    report = Report({name: _cell(value) for name, value in row.items()} for row in json.loads(table)["rows"])
    report.json = json.loads(whole)
    return report
