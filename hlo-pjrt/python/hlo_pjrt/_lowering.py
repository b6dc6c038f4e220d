"""Lowers a function to a module for the CPU, and labels the module's entry."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, cast

import jax
from jaxlib.mlir import ir

CALLBACK_TARGET = "xla_ffi_python_cpu_callback"
# Tells `hlo run` to save results under their names rather than their positions.
NAMED_RESULTS = "hlo.named_results"


def lower(function: Callable[..., Any], examples: Sequence[Any]) -> Any:
    """The module of a function of arrays, with a parameter for each and with constants inside."""
    # `jax.export` refuses callbacks, and `lower` has no public way to keep constants in the module.
    # These private parts are imported late, since JAX imports this package whenever it starts.
    from jax._src.callback import pure_callback_p
    from jax._src.interpreters import mlir

    jitted = jax.jit(function, keep_unused=True)
    rules = ((pure_callback_p, _lower_callback),)
    sizes = [size for example in examples for size in getattr(example, "shape", ())]
    if not any(map(jax.export.is_symbolic_dim, sizes)):
        # An export would expand the special functions that `hlo` has faster forms of.
        options = mlir.LoweringParameters(
            override_lowering_rules=rules, hoist_constants_as_args=False
        )
        traced = jitted.trace(*examples)
        return traced.lower(lowering_platforms=("cpu",), _private_parameters=options).compiler_ir()
    targets = (CALLBACK_TARGET, "ALL")
    exported = jax.export.export(
        jitted,
        platforms=["cpu"],
        disabled_checks=[jax.export.DisabledSafetyCheck.custom_call(it) for it in targets],
        _override_lowering_rules=rules,
    )(*examples)
    return ir.Module.parse(str(exported.mlir_module()), mlir.make_ir_context())


def _lower_callback(context: Any, *operands: Any, callback: Any, **_: Any) -> Any:
    """A call that no Python stands behind. One of Equinox's checks keeps its messages."""
    function = callback.callback_func
    options: dict[str, Any] = {}
    if inspect.isfunction(function):
        options["name"] = function.__qualname__
        is_check = (function.__module__, function.__name__) == ("equinox._errors", "raises")
        if is_check and (messages := inspect.getclosurevars(function).nonlocals.get("msgs")):
            options["error_messages"] = tuple(map(str, messages))
    return jax.ffi.ffi_lowering(CALLBACK_TARGET)(context, *operands, **options)


def text(module: Any) -> str:
    """The module's text, with the locations that hold names and Python's stack."""
    return module.operation.get_asm(enable_debug_info=True)


class Main:
    """The entry of a module. Positions leave out the tokens that JAX puts first for effects."""

    def __init__(self, module: Any, parameter_count: int, result_count: int) -> None:
        self._module = module
        self._function = cast(Any, ir.SymbolTable(module.operation)["main"])
        arguments, results = list(self._function.arguments), self._function.type.results
        self._tokens = sum(str(it.type) == "!stablehlo.token" for it in arguments)
        self._parameters, self._result_types = arguments[self._tokens :], results[self._tokens :]
        if (len(self._parameters), len(self._result_types)) != (parameter_count, result_count):
            raise ValueError(
                "cannot save a function with state beyond its arguments and results, "
                "such as a `jax.Ref` that it takes or closes over"
            )
        self._names: Sequence[str] = ()
        self._result_names: Sequence[str] = ()

    def elements(self) -> list[str]:
        """The element type of each parameter, as MLIR spells it."""
        return [str(it.type.element_type) for it in self._parameters]

    def set_names(self, parameters: Sequence[str], results: Sequence[str]) -> None:
        self._names, self._result_names = parameters, results
        with self._module.context:
            self._module.operation.attributes[NAMED_RESULTS] = ir.BoolAttr.get(True)
            for parameter, name in zip(self._parameters, parameters, strict=True):
                parameter.set_location(ir.Location.name(name))
            names = {position: ir.StringAttr.get(name) for position, name in enumerate(results)}
            self._annotate("res_attrs", len(results), "jax.result_info", names)

    def donate(self, positions: Sequence[int]) -> None:
        """Gives each of these parameters' memory to a result of its type: to the result that has
        its name if there is one, since JAX's own choice could swap two parts of a state."""
        free = dict(enumerate(self._result_types))
        by_name = {name: result for result, name in enumerate(self._result_names)}
        chosen: dict[int, int] = {}

        def take(position: int, candidates: Sequence[int | None]) -> None:
            for result in candidates:
                if result is not None and free.get(result) == self._parameters[position].type:
                    chosen[position] = result
                    del free[result]
                    return

        # A result `w` also names the parameter `params.w`, unless a result has that full name.
        for names in (self._names, [name.partition(".")[2] for name in self._names]):
            for position in (it for it in positions if it not in chosen):
                take(position, [by_name.get(names[position])])
        for position in (it for it in positions if it not in chosen):
            take(position, list(free))
        with self._module.context:
            i32 = ir.IntegerType.get_signless(32)
            aliases = {it: ir.IntegerAttr.get(i32, self._tokens + chosen[it]) for it in chosen}
            self._annotate("arg_attrs", len(self._parameters), "tf.aliasing_output", aliases)

    def _annotate(self, where: str, count: int, name: str, values: dict[int, Any]) -> None:
        """Sets an attribute of some of the `count` parameters or results."""
        attributes = self._function.attributes
        entries: list[dict[str, Any]] = [{} for _ in range(self._tokens + count)]
        if where in attributes:
            entries = [{it.name: it.attr for it in entry} for entry in attributes[where]]
        for position, value in values.items():
            entries[self._tokens + position][name] = value
        attributes[where] = ir.ArrayAttr.get([ir.DictAttr.get(entry) for entry in entries])
