"""Writes minilm.mlir: all-MiniLM-L6-v2 for any batch and length. It needs JAX, but no weights."""

from pathlib import Path

import jax
import jax.numpy as jnp
from jax import Array, export

LAYERS, HEADS, WIDTH, HIDDEN, VOCABULARY, POSITIONS = 6, 12, 384, 1536, 30522, 512

# The keys are those of the checkpoint, by which `hlo` finds each weight's argument.
Params = dict[str, Array]


def dense(params: Params, name: str, x: Array) -> Array:
    return x @ params[f"{name}.weight"].T + params[f"{name}.bias"]


def norm(params: Params, name: str, x: Array) -> Array:
    x = x - x.mean(-1, keepdims=True)
    x = x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-12)
    return x * params[f"{name}.LayerNorm.weight"] + params[f"{name}.LayerNorm.bias"]


@jax.jit
def layer(params: Params, x: Array, mask: Array) -> Array:
    queries, keys, values = (
        dense(params, f"attention.self.{part}", x).reshape(*mask.shape, HEADS, WIDTH // HEADS)
        for part in ("query", "key", "value")
    )
    scores = jnp.einsum("bqhd,bkhd->bhqk", queries, keys) / (WIDTH // HEADS) ** 0.5
    shares = jax.nn.softmax(jnp.where(mask[:, None, None, :] != 0, scores, -1e30))
    attended = jnp.einsum("bhqk,bkhd->bqhd", shares, values).reshape(x.shape)
    x = norm(params, "attention.output", x + dense(params, "attention.output.dense", attended))
    hidden = jax.nn.gelu(dense(params, "intermediate.dense", x), approximate=False)
    return norm(params, "output", x + dense(params, "output.dense", hidden))


@jax.jit
def embed(params: Params, tokens: Array, mask: Array) -> Array:
    """The mean of each row's unmasked tokens after the last layer, scaled to length one."""
    x = params["embeddings.word_embeddings.weight"][tokens]
    x += params["embeddings.position_embeddings.weight"][: tokens.shape[1]]
    x = norm(params, "embeddings", x + params["embeddings.token_type_embeddings.weight"][0])
    for prefix in (f"encoder.layer.{number}." for number in range(LAYERS)):
        own = {key.removeprefix(prefix): it for key, it in params.items() if key.startswith(prefix)}
        x = layer(own, x, mask)
    total = (x * mask[:, :, None]).sum(1)
    return total / jnp.linalg.norm(total, axis=1, keepdims=True)


def weight_shapes() -> dict[str, tuple[int, ...]]:
    tables = {"word": VOCABULARY, "position": POSITIONS, "token_type": 2}
    parts: dict[str, tuple[int, ...]] = {
        **{f"attention.self.{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")},
        "attention.output.dense": (WIDTH, WIDTH),
        "attention.output.LayerNorm": (WIDTH,),
        "intermediate.dense": (HIDDEN, WIDTH),
        "output.dense": (WIDTH, HIDDEN),
        "output.LayerNorm": (WIDTH,),
    }
    biased = {f"encoder.layer.{n}.{part}": parts[part] for n in range(LAYERS) for part in parts}
    biased["embeddings.LayerNorm"] = (WIDTH,)
    return {
        **{f"embeddings.{name}_embeddings.weight": (rows, WIDTH) for name, rows in tables.items()},
        **{f"{name}.weight": shape for name, shape in biased.items()},
        **{f"{name}.bias": shape[:1] for name, shape in biased.items()},
    }


if __name__ == "__main__":
    jax.config.update("jax_traceback_in_locations_limit", 0)  # no paths in the file
    shape = export.symbolic_shape("batch, length", constraints=[f"length <= {POSITIONS}"])
    tokens = jax.ShapeDtypeStruct(shape, jnp.int32)
    params = {name: jax.ShapeDtypeStruct(it, jnp.float32) for name, it in weight_shapes().items()}
    exported = export.export(embed, platforms=["cpu"])(params, tokens, tokens)
    Path(__file__).with_suffix(".mlir").write_text(exported.mlir_module())
