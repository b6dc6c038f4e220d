"""Saves a JAX function with its example arguments, for `hlo run` and for Rust."""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np

from . import _constants, _folder, _lowering

ARRAYS = (jax.Array, np.ndarray, np.generic, jax.ShapeDtypeStruct)
SCALARS = (bool, int, float, complex)


def save(
    path: str | os.PathLike[str], function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> None:
    """Saves `function(*args, **kwargs)` in the folder `path`, which `hlo run` takes as it is.

    The folder gets the program, the arguments, and the large arrays that the function closes
    over. Each array or Python scalar among the arguments becomes a parameter, with a name such as
    `params.dense.w`. Other leaves are fixed in the program, and so are the scalars that
    `jax.jit` or Equinox would treat as static. A `jax.ShapeDtypeStruct`, whose sizes may be
    symbolic, stands for an argument that is to be given later.

    Results are named in the same way. One that has a parameter's name, as in
    `return {"params": new_params, "loss": loss}`, replaces it when the results are given back.

    An earlier save in the folder is replaced, and stays as it was if anything fails.

    Raises:
        FileExistsError: If saving would overwrite a file that `save` did not write.
    """
    folder = Path(path)
    _folder.check_replaceable(folder)
    leaves, tree = _flatten_arguments(function, args, kwargs)
    parameters = [leaf for leaf in leaves if not leaf.is_static]
    result_names: list[str] = []

    def flat(*arrays: Any) -> list[Any]:
        given = iter(arrays)
        values = [it.value if it.is_static else _like(it.value, next(given)) for it in leaves]
        positional, keywords = tree.unflatten(values)
        results = _flatten_results(function(*positional, **keywords))
        result_names[:] = _distinct([leaf.name for leaf in results])
        return [_without_key_type(leaf.value) for leaf in results]

    flat.__name__ = getattr(function, "__name__", type(function).__name__)
    examples = [_without_key_type(leaf.value) for leaf in parameters]
    module = _lowering.lower(flat, examples)
    constants = _constants.hoist(module)
    names = [leaf.name for leaf in parameters] + [f"constant{i}" for i in range(len(constants))]
    names = _distinct(names)
    main = _lowering.Main(module, len(names), len(result_names))
    main.set_names(names, result_names)
    main.donate([position for position, leaf in enumerate(parameters) if leaf.is_donated])
    inputs = {
        name: _folder.Tensor(element, _to_numpy(example))
        for name, element, example in zip(names, main.elements(), examples, strict=False)
        if not isinstance(example, jax.ShapeDtypeStruct)
    }
    named_constants = dict(zip(names[len(parameters) :], constants, strict=True))
    _folder.write(folder, _lowering.text(module), inputs, named_constants)


@dataclass(frozen=True)
class _Leaf:
    name: str
    value: Any
    is_static: bool
    is_donated: bool = False


def _flatten_arguments(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[list[_Leaf], Any]:
    """The leaves of the arguments, and the structure of `(args, kwargs)`."""
    # What `jax.jit` was told, or else what `equinox.filter_jit` was.
    jitted, bound = _unbind(function)
    options = getattr(jitted, "_jit_info", None)
    is_filtered = hasattr(function, "donate_first") and _is_equinox_module(function)

    def is_listed(kind: str, key: int | str) -> bool:
        if isinstance(key, str):
            return key in getattr(options, f"{kind}_argnames", ())
        numbers = getattr(options, f"{kind}_argnums", ())
        return key + bound in numbers or key - len(args) in numbers

    arguments: list[tuple[int | str, str, Any]] = [
        *zip(range(len(args)), _positional_names(function, len(args)), args, strict=True),
        *((key, key, kwargs[key]) for key in sorted(kwargs)),
    ]
    leaves = []
    for place, (key, name, argument) in enumerate(arguments):
        is_donated = is_listed("donate", key)
        if is_filtered:
            is_donated = getattr(function, "donate_rest" if place else "donate_first")
        for path, value, is_data in _leaves(argument):
            is_static = is_listed("static", key) or (is_filtered and not isinstance(value, ARRAYS))
            leaves.append(_Leaf(_dotted(name, path), value, is_static or not is_data, is_donated))
    return leaves, jax.tree.structure((args, kwargs))


def _unbind(function: Any) -> tuple[Any, int]:
    """What a bound method or a `partial` calls, and how many arguments it puts first."""
    if inspect.ismethod(function):
        inner, bound = _unbind(function.__func__)
        return inner, bound + 1
    if isinstance(function, functools.partial):
        inner, bound = _unbind(function.func)
        return inner, bound + len(function.args)
    return function, 0


def _flatten_results(results: Any) -> list[_Leaf]:
    """The leaves that hold data. Those of a dictionary or an object have only its keys as names."""
    leaves = []
    for path, value, is_data in _leaves(results):
        root = path and getattr(path[0], "key", getattr(path[0], "name", None))
        name = (
            _dotted(root, path[1:]) if root and isinstance(root, str) else _dotted("result", path)
        )
        if is_data:
            leaves.append(_Leaf(name, value, is_static=False))
    return leaves


def _leaves(tree: Any) -> Iterator[tuple[tuple[Any, ...], Any, bool]]:
    """Each leaf with its path, and whether it is data. In an Equinox module only arrays are."""
    for outer, node in jax.tree.leaves_with_path(tree, is_leaf=_is_equinox_module):
        kinds = ARRAYS if _is_equinox_module(node) else ARRAYS + SCALARS
        for inner, leaf in jax.tree.leaves_with_path(node):
            yield (*outer, *inner), leaf, isinstance(leaf, kinds) or hasattr(leaf, "__array__")


def _is_equinox_module(node: Any) -> bool:
    return isinstance(node, getattr(sys.modules.get("equinox"), "Module", ()))


def _positional_names(function: Callable[..., Any], count: int) -> list[str]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    names = [it.name for it in parameters if it.kind < it.VAR_POSITIONAL]
    rest = next((it.name for it in parameters if it.kind == it.VAR_POSITIONAL), "args")
    return (names + [f"{rest}.{index}" for index in range(count)])[:count]


def _dotted(root: str, path: tuple[Any, ...]) -> str:
    return ".".join([root, *(jax.tree_util.keystr((key,), simple=True) for key in path)])


def _distinct(names: list[str]) -> list[str]:
    """The names, with a mark added to any that is taken, as `a.b` is by `{"a": {"b": ...}}`."""
    taken = dict.fromkeys([_folder.RESERVED_KEY])
    for name in names:
        while name in taken:
            name += "~"
        taken[name] = None
    return list(taken)[1:]


def _is_key(value: Any) -> bool:
    return hasattr(value, "dtype") and jax.numpy.issubdtype(value.dtype, jax.dtypes.prng_key)


def _without_key_type(value: Any) -> Any:
    """A typed PRNG key as its words, and any other value as it is."""
    if not _is_key(value):
        return value
    if isinstance(value, jax.ShapeDtypeStruct):
        return jax.eval_shape(jax.random.key_data, value)
    return jax.random.key_data(value)


def _like(example: Any, array: Any) -> Any:
    """Undoes `_without_key_type(example)`."""
    return jax.random.wrap_key_data(array, dtype=example.dtype) if _is_key(example) else array


def _to_numpy(example: Any) -> np.ndarray[Any, Any]:
    """The example in the type that JAX computes with, which has 32 bits unless x64 is enabled."""
    return np.asarray(example, jax.typeof(example).dtype)
