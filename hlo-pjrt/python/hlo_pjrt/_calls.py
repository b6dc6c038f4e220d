"""Python callbacks and the handlers of `jax.ffi`."""


def install() -> None:
    pass
