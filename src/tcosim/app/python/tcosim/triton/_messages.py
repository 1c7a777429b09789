"""Rewords the errors of Triton's compiler and of our importer to cite the user's Python and its arguments."""

import inspect
import os
import re
import traceback
from collections.abc import Callable
from typing import Any

import triton

# The name under which the IR is imported. No such file exists, so no message may show it.
IR_FILE = "<triton>.ttir"

_Function = Callable[..., Any]
_TRITON_FOLDER = os.path.dirname(triton.__file__) + os.sep
_PLACE_IN_IR = re.compile(re.escape(IR_FILE) + r"(?::(\d+))?(?::\d+)?")


def import_error(error: Exception, ir: str, function: _Function) -> str:
    """An error from importing or lowering `ir`, which was compiled from `function`."""

    def places(found: re.Match[str]) -> list[str]:
        return (_places_of(ir, int(found[1])) if found[1] else []) or [_place_in(function)]

    message = _in_python_terms(str(error))
    if (first := _PLACE_IN_IR.match(message)) is None:
        message = f"{_place_in(function)}: error: {message.removeprefix('error: ')}"
    return _PLACE_IN_IR.sub(lambda found: places(found)[0], message) + _callers(
        places(first) if first else []
    )


def compile_error(error: BaseException, function: _Function) -> str:
    """Triton chains an error for each jitted function on the way to the fault, outermost first."""
    places: list[str] = []
    cause = repr(error)
    link: BaseException | None = error
    while link is not None:
        if isinstance(link, triton.CompilationError):
            cause = link.error_message or cause
            owner = _function_compiled_in(link)
            if owner and not inspect.getfile(owner).startswith(_TRITON_FOLDER):
                places.insert(0, _place_in(owner, getattr(link.node, "lineno", 1)))
        else:
            cause = str(link) or repr(link)
        link = link.__cause__
    place = places[0] if places else _place_in(function)
    return f"{place}: error: Triton cannot compile {function.__name__}: {cause}{_callers(places)}"


def _function_compiled_in(error: Any) -> _Function | None:
    """The error holds only the function's text. The code generator that raised it holds the function."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        jitted = getattr(frame.f_locals.get("self"), "jit_fn", None)
        if jitted is not None and jitted.src == error.src:
            function: _Function = jitted.fn
            return function
    return None


def _place_in(function: _Function, line: int = 1) -> str:
    """`FILE:LINE` for a line of a function, where its `def` is line 1."""
    lines, first = inspect.getsourcelines(function)
    decorators = next((i for i, text in enumerate(lines) if text.lstrip().startswith("def ")), 0)
    return f"{inspect.getfile(function)}:{first + decorators + line - 1}"


def _callers(places: list[str]) -> str:
    return "".join(f"\n  note: called from {place}" for place in places[1:])


def _places_of(ir: str, line: int) -> list[str]:
    """The user's lines that made the operation on a line of the IR: its own, and then each call site's."""
    lines = ir.splitlines()[line - 1 :]
    # An operation with regions has its location after the brace that closes the last one.
    if lines and lines[0].endswith("{"):
        closing = lines[0].removesuffix(lines[0].lstrip()) + "}"
        lines = [text for text in lines if text.startswith(closing) and not text.endswith("{")]
    if not lines or "loc(" not in lines[0]:
        return []
    aliases = dict(re.findall(r"^(#loc\d*) = (.*)$", ir, re.M))

    def expanded(location: str) -> str:
        return re.sub(
            r'"[^"]*"|#loc\d*',
            lambda word: expanded(aliases[word[0]]) if word[0] in aliases else word[0],
            location,
        )

    location = expanded(lines[0][lines[0].rindex("loc(") :])
    found = [f"{_unescaped(path)}:{number}" for path, number in re.findall(r'"([^"]*)":(\d+):', location)]
    places = [place for place in found if not place.startswith(_TRITON_FOLDER)]
    # The parts of a fused location are merged operations, not callers.
    return places[:1] if "fused[" in location else places


def _unescaped(path: str) -> str:
    """MLIR writes a backslash doubled, and a quote or a byte beyond ASCII as two hexadecimal digits."""
    escape = re.compile(rb"\\(\\|[0-9A-F]{2})")
    return os.fsdecode(
        escape.sub(lambda code: code[1] if code[1] == b"\\" else bytes([int(code[1], 16)]), path.encode())
    )


def _in_python_terms(message: str) -> str:
    """The importer names counts and sizes as the command line does, such as `trips_2=N`."""

    def trips(found: re.Match[str]) -> str:
        earlier = "..., " * (int(found[1] or 1) - 1)
        return f"`trips=[{earlier}{found[2]}]`"

    flag = r"(?:--arg |the argument )"
    message = re.sub(rf"{flag}?\btrips(?:_(\d+))?=(\w+)", trips, message)
    message = re.sub(rf"{flag}(\w+)=(\w+)", r'`sizes={"\1": \2}`', message)
    return (
        message.replace("has no scalar argument", "has no size")
        .replace("--grid", "`grid`")
        .replace("--arg", "`sizes`")
    )
