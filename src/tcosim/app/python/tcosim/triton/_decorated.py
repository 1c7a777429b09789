"""Does what `triton.autotune` and `triton.heuristics` do to a launch's arguments, without launching."""

import copy
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from tcosim._core import Error
from tcosim.triton._arguments import dtype_of, is_descriptor

PreHook = Callable[[dict[str, Any]], object] | None


class Decorated:
    """A jitted function under any `triton.autotune` and `triton.heuristics`."""

    def __init__(self, kernel: Any) -> None:
        self.configs: Sequence[Any] = []
        self._heuristics: list[tuple[str, Callable[[dict[str, Any]], Any]]] = []
        if not hasattr(kernel, "arg_names"):
            raise Error(f"{kernel!r} is not a function under `triton.jit`")
        while not inspect.isfunction(kernel.fn):
            self.configs = getattr(kernel, "configs", self.configs)
            self._heuristics += getattr(kernel, "values", {}).items()
            kernel = kernel.fn
        self.function = kernel
        self.name: str = kernel.fn.__name__
        self.parameters = inspect.signature(kernel.fn).parameters

    def complete(self, arguments: dict[str, Any], pre_hook: PreHook) -> dict[str, Any]:
        """Adds defaults and heuristics to the arguments of a launch and a config, so that none is missing."""
        named = {
            name: each.default for name, each in self.parameters.items() if each.default is not each.empty
        } | arguments
        if pre_hook and any(map(is_descriptor, named.values())):
            named |= _descriptors_after(pre_hook, named)
        for name, heuristic in self._heuristics:
            named[name] = heuristic(named)
        if missing := [name for name in self.parameters if name not in named]:
            raise Error(f"{self.name} needs a value for {', '.join(missing)}")
        return named


def _descriptors_after(pre_hook: Callable[[dict[str, Any]], object], named: dict[str, Any]) -> dict[str, Any]:
    """A config's hook sets the blocks of descriptors. It may also clear tensors, so it gets no real ones."""
    descriptors = {name: _inert_copy(value) for name, value in named.items() if is_descriptor(value)}
    pre_hook({name: _inert(value) for name, value in named.items()} | descriptors)
    for name, descriptor in descriptors.items():
        descriptor.base = named[name].base
    return descriptors


def _inert_copy(descriptor: Any) -> Any:
    made = copy.copy(descriptor)
    made.base = _inert(descriptor.base)
    for sides in ("shape", "strides", "block_shape"):
        setattr(made, sides, list(getattr(descriptor, sides)))
    return made


def _inert(value: Any) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_inert, value))
    if is_descriptor(value):
        return _inert_copy(value)
    return value if isinstance(value, str) or dtype_of(value) is None else _InertTensor(value)


class _InertTensor:
    """Tells a tensor's type and layout, and ignores everything else that is asked of it."""

    _LAYOUT = frozenset("dtype device shape size ndim dim numel stride strides itemsize element_size".split())

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._tensor, name) if name in self._LAYOUT else self

    def __call__(self, *_arguments: object, **_keywords: object) -> "_InertTensor":
        return self

    __getitem__ = __setitem__ = __call__
    # `__getitem__` alone would make iteration endless.
    __iter__ = None
