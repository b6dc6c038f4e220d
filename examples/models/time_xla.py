"""Times both programs beside the same models in JAX on XLA:CPU, after checking that they agree."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import jax
import jax.numpy as jnp
import minilm
import numpy as np
from huggingface_hub import hf_hub_download
from jax import Array
from run_example import GPT2, MINILM, REVISIONS, report
from safetensors.numpy import load_file

LAYERS, HEADS, DEPTH = 6, 12, 64
PROMPT, TOKENS, CALLS = "Compilers are programs that", 64, 15

Params = dict[str, Array]


def load(model: str) -> Params:
    weights = load_file(hf_hub_download(model, "model.safetensors", revision=REVISIONS[model]))
    return {name.removeprefix("transformer."): jnp.asarray(it) for name, it in weights.items()}


@partial(jax.jit, donate_argnames="caches")
def gpt2(params: Params, tokens: Array, position: Array, caches: list[Array]) -> Any:
    """The function that src/bin/generate/network.rs builds."""

    def dense(name: str, x: Array) -> Array:
        return x @ params[f"{name}.weight"] + params[f"{name}.bias"]

    def norm(name: str, x: Array) -> Array:
        x = jax.nn.standardize(x, epsilon=1e-5)
        return x * params[f"{name}.weight"] + params[f"{name}.bias"]

    length, updated = len(tokens), []
    x = params["wte.weight"][tokens]
    x += jax.lax.dynamic_slice_in_dim(params["wpe.weight"], position, length)
    is_visible = jnp.arange(caches[0].shape[1]) <= position + jnp.arange(length)[:, None]
    for layer in range(LAYERS):
        mixed = dense(f"h.{layer}.attn.c_attn", norm(f"h.{layer}.ln_1", x))
        queries, *new = mixed.reshape(length, 3, HEADS, DEPTH).transpose(1, 2, 0, 3)
        keys, values = (
            jax.lax.dynamic_update_slice_in_dim(caches[2 * layer + index], it, position, 1)
            for index, it in enumerate(new)
        )
        updated += [keys, values]
        scores = jnp.where(is_visible, queries @ keys.mT / DEPTH**0.5, -jnp.inf)
        attended = (jax.nn.softmax(scores) @ values).transpose(1, 0, 2).reshape(x.shape)
        x += dense(f"h.{layer}.attn.c_proj", attended)
        hidden = jax.nn.gelu(dense(f"h.{layer}.mlp.c_fc", norm(f"h.{layer}.ln_2", x)))
        x += dense(f"h.{layer}.mlp.c_proj", hidden)
    return jnp.einsum("ld,vd->lv", norm("ln_f", x[-1:]), params["wte.weight"]), updated


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    outcome = jax.block_until_ready(work(*arguments))
    return outcome, (time.perf_counter() - start) * 1e3


def compiled(function: Any, *arguments: Any) -> tuple[Any, float]:
    """The executable and the time that XLA took for it, without JAX's tracing."""
    return timed(function.lower(*arguments).compile)


def show(what: str, ours: float, theirs: float) -> None:
    print(f"{what:42} hlo {ours:8.1f} ms   XLA {theirs:8.1f} ms   ratio {theirs / ours:5.2f}")


def time_generation() -> None:
    ours, params = report("generate", PROMPT, "--tokens", str(TOKENS)), load(GPT2)
    given = np.array(ours["prompt"], np.int32)
    caches = [jnp.zeros((HEADS, len(given) + TOKENS, DEPTH)) for _ in range(2 * LAYERS)]
    prefill, prefill_ms = compiled(gpt2, params, given, np.int32(0), caches)
    decode, decode_ms = compiled(gpt2, params, given[:1], np.int32(0), caches)
    position, times = 0, []
    for expected in ours["tokens"]:
        network = decode if position else prefill
        (logits, caches), ms = timed(network, params, given, np.int32(position), caches)
        position, given = position + len(given), np.asarray(logits).argmax(1).astype(np.int32)
        assert given[0] == expected, "XLA chooses another token"
        times.append(ms)
    show("distilgpt2: compile both functions", ours["compile_ms"], prefill_ms + decode_ms)
    show("distilgpt2: one token", median(ours["token_ms"]), median(times[1:]))


def time_embedding(batch: int, length: int) -> None:
    texts = [" ".join(["word"] * (length - 2 - row % 4)) for row in range(batch)]
    ours, params = report("rank", "--calls", str(CALLS), *texts), load(MINILM)
    given = [jnp.array(ours[key]).reshape(ours["shape"]) for key in ("tokens", "mask")]
    embed, compile_ms = compiled(minilm.embed, params, *given)
    calls = [timed(embed, params, *given) for _ in range(CALLS)]
    np.testing.assert_allclose(ours["embeddings"], calls[0][0], atol=1e-4)
    show(f"MiniLM, {batch} x {length} tokens: compile", ours["compile_ms"], compile_ms)
    show(
        f"MiniLM, {batch} x {length} tokens: one call",
        median(ours["call_ms"]),
        median(ms for _, ms in calls),
    )


CASES: dict[str, Callable[[], None]] = {
    "gpt2": time_generation,
    "minilm-short": partial(time_embedding, 2, 16),
    "minilm-long": partial(time_embedding, 16, 64),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CASES, help="time just this case")
    only = parser.parse_args().only
    for name in [only] if only else CASES:
        CASES[name]()
