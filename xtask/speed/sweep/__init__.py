"""Single `jnp` and `lax` operations in many types and layouts, for finding cliffs."""

from sweep.case import Case
from sweep.contracting import convolutions, products
from sweep.factorising import factorisations, transforms
from sweep.moving import indexing, movement
from sweep.ordering import sorting
from sweep.pointwise import chains, elementwise, sampling
from sweep.reducing import reductions, windows

GROUPS = [
    reductions,
    windows,
    sorting,
    indexing,
    movement,
    products,
    convolutions,
    transforms,
    factorisations,
    sampling,
    elementwise,
    chains,
]


def cases() -> list[Case]:
    return [case for group in GROUPS for case in group()]
