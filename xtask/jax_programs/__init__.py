"""Programs exported from JAX, with the results of XLA:CPU; see README.md."""
