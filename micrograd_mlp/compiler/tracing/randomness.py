"""Noticing that a function draws random numbers, even if they seldom change what it does."""

import functools
import pickle
import random
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from ...engine import Value
from ...nn import Neuron
from ..refusal import TraceError

_SEARCH_LIMIT = 20_000  # objects; generators lie near the function, and big data need not be read
_ITEMS_OF_A_COLLECTION = 256


@contextmanager
def no_draws(function: object) -> Iterator[None]:
    """Raise `TraceError` if a generator is used. It is put back, for the run on plain Values."""
    generators = [random, np.random, *_generators_near(function)]
    if torch_generator := getattr(sys.modules.get("torch"), "default_generator", None):
        generators.append(torch_generator)
    before = [_state(generator) for generator in generators]
    try:
        yield
    finally:
        used = [
            (generator, state)
            for generator, state in zip(generators, before, strict=True)
            if _fingerprint(_state(generator)) != _fingerprint(state)
        ]
        for generator, state in used:
            _restore(generator, state)
    if used or any(isinstance(generator, random.SystemRandom) for generator in generators):
        raise TraceError("it draws random numbers")


def _state(generator: Any) -> Any:
    if isinstance(generator, random.SystemRandom):
        return None
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    return generator.getstate() if hasattr(generator, "getstate") else generator.get_state()


def _restore(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    else:
        (generator.setstate if hasattr(generator, "setstate") else generator.set_state)(state)


def _fingerprint(state: Any) -> bytes:
    return pickle.dumps(state.numpy() if hasattr(state, "numpy") else state)


def _generators_near(function: object) -> Iterator[Any]:
    """Those that it can reach through its variables, and through what they hold."""
    queue, seen = deque([function]), {id(function): function}
    while queue and len(seen) < _SEARCH_LIMIT:
        held = queue.popleft()
        if isinstance(held, (random.Random, np.random.Generator, np.random.RandomState)):
            yield held
            continue
        for item in _held_by(held):
            if not isinstance(item, (Value, int, float, str)) and id(item) not in seen:
                seen[id(item)] = item
                queue.append(item)


def _held_by(held: Any) -> list[Any]:
    if isinstance(held, FunctionType):
        return _variables_of(held)
    if isinstance(held, functools.partial):
        return [held.func, held.args, held.keywords]
    if isinstance(held, (MethodType, BuiltinMethodType)):
        return [held.__self__, getattr(held, "__func__", None)]
    if isinstance(held, (dict, list, tuple)):
        return list(
            islice(held.values() if isinstance(held, dict) else held, _ITEMS_OF_A_COLLECTION)
        )
    if isinstance(held, ModuleType) or type(held) is Neuron:
        return [held.activation] if type(held) is Neuron else []
    if isinstance(held, type):
        return [] if _is_library(held.__module__) else [dict(vars(held)), held.__bases__]
    return [getattr(held, "__dict__", None), type(held)]


def _variables_of(function: FunctionType) -> list[Any]:
    variables: list[Any] = [function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        try:
            variables.append(cell.cell_contents)
        except ValueError:  # not assigned yet
            continue
    if _is_library(function.__module__):
        return variables
    codes = [function.__code__]
    for code in codes:  # the list grows by the functions and comprehensions inside
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    names = {name for code in codes for name in code.co_names}
    variables += map(function.__globals__.get, names)
    modules = [vars(module) for module in variables if isinstance(module, ModuleType)]
    return variables + [module.get(name) for module in modules for name in names]


def _is_library(module: str | None) -> bool:
    top = str(module).partition(".")[0]
    return top in ("micrograd_mlp", "numpy") or top in sys.stdlib_module_names
