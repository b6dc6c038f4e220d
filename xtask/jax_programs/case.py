"""What a case module declares: one `Group` of `Case`s."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from jax_programs.forms import Form, lowered


@dataclass(frozen=True)
class Case:
    fn: Callable[..., Any]
    # One recipe from inputs.py, or a pytree of them, per argument of `fn`.
    inputs: tuple[Any, ...]
    form: Form = lowered
    x64: bool = False
    jit: Mapping[str, Any] = field(default_factory=dict)
    # See `compare.Tolerance`.
    tol: float = 1.0
    floor: float | None = None
    # The inputs break one of the program's shape assertions, so `hlo` has to refuse them.
    must_refuse: bool = False


class Group(dict[str, Case]):
    """Cases by name. Call it to add one; the options are the fields of `Case`."""

    def __call__(self, name: str, fn: Callable[..., Any], *inputs: Any, **options: Any) -> None:
        if name in self:
            raise ValueError(f"two cases are named {name}")
        self[name] = Case(fn, inputs, **options)
