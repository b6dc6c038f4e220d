"""Runs JAX on hlo: set `JAX_PLATFORMS=hlo`, and leave the program as it is."""

from ._backend import initialize
from .export import save

__all__ = ["initialize", "save"]
