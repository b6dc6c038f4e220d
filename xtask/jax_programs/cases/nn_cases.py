"""Neural network layers and their gradients."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax, nn

from jax_programs.case import Group
from jax_programs.inputs import bools, fixed, index, ints, normal, uniform

case = Group()


def with_grad(name: str, fn: Callable[..., Array], *inputs: Any, **options: Any) -> None:
    """Add `name`, and `name_grad` for the gradient with respect to every argument."""

    def loss(*args: Array) -> Array:
        result = fn(*args)
        weights = (jnp.arange(result.size) % 7 - 2.5).reshape(result.shape)
        return (result * weights.astype(result.dtype)).sum()

    case(name, fn, *inputs, **options)
    case(f"{name}_grad", jax.grad(loss, range(len(inputs))), *inputs, **options)


def conv(
    strides: tuple[int, ...], padding: Any, layout: str | None = None, **options: Any
) -> Callable[..., Array]:
    numbers: Any = tuple(layout.split()) if layout else None
    return partial(
        lax.conv_general_dilated,
        window_strides=strides,
        padding=padding,
        dimension_numbers=numbers,
        **options,
    )


def activations(x: Array) -> Array:
    smooth = (
        nn.sigmoid,
        nn.silu,
        nn.softplus,
        nn.log_sigmoid,
        nn.mish,
        nn.gelu,
        partial(nn.gelu, approximate=False),
    )
    kinked = (nn.relu, nn.relu6, nn.leaky_relu, nn.elu, nn.selu, nn.hard_swish, nn.hard_tanh)
    return jnp.stack([f(x) for f in smooth + kinked])


def layer_norm(x: Array, scale: Array, bias: Array) -> Array:
    return (x - x.mean(-1, keepdims=True)) * lax.rsqrt(
        x.var(-1, keepdims=True) + 1e-5
    ) * scale + bias


def rotary(x: Array) -> Array:
    angle = jnp.arange(x.shape[0])[:, None] * 10000.0 ** -jnp.linspace(
        0, 1, x.shape[1] // 2, endpoint=False
    )
    a, b = jnp.split(x, 2, -1)
    return jnp.concatenate(
        [a * jnp.cos(angle) - b * jnp.sin(angle), b * jnp.cos(angle) + a * jnp.sin(angle)], -1
    )


def lstm(xs: Array, weights: Array) -> Array:
    def step(state: tuple[Array, Array], x: Array) -> tuple[tuple[Array, Array], Array]:
        hidden, cell = state
        i, f, g, o = jnp.split(jnp.concatenate([x, hidden], -1) @ weights, 4, -1)
        cell = nn.sigmoid(f) * cell + nn.sigmoid(i) * jnp.tanh(g)
        hidden = nn.sigmoid(o) * jnp.tanh(cell)
        return (hidden, cell), hidden

    zeros = jnp.zeros((xs.shape[1], weights.shape[1] // 4))
    return lax.scan(step, (zeros, zeros), xs)[1]


def cross_entropy(table: Array, tokens: Array, labels: Array) -> Array:
    log_probs = nn.log_softmax(jnp.tanh(table[tokens]) @ table.T)
    return -jnp.take_along_axis(log_probs, labels[..., None], -1).mean()


def decode_step(
    keys: Array, values: Array, qkv: Array, position: Array
) -> tuple[Array, Array, Array]:
    keys, values = keys.at[:, position].set(qkv[1]), values.at[:, position].set(qkv[2])
    scores = jnp.where(
        jnp.arange(keys.shape[1]) <= position, jnp.einsum("hd,htd->ht", qkv[0], keys), -jnp.inf
    )
    return jnp.einsum("ht,htd->hd", nn.softmax(scores), values), keys, values


def experts(x: Array, router: Array, weights: Array) -> Array:
    gates, chosen = lax.top_k(x @ router, 2)
    return jnp.einsum("tk,td,tkde->te", nn.softmax(gates), x, weights[chosen])


def adam_step(
    params: list[Array], mean: list[Array], square: list[Array], x: Array, step: Array
) -> Any:
    grads = jax.grad(lambda p: ((nn.gelu(x @ p[0]) @ p[1] - x) ** 2).mean())(params)
    mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, grads)
    square = jax.tree.map(lambda s, g: 0.999 * s + 0.001 * g * g, square, grads)
    rate = 0.01 * jnp.sqrt(1 - 0.999**step) / (1 - 0.9**step)
    return (
        jax.tree.map(lambda p, m, s: p - rate * m / (jnp.sqrt(s) + 1e-8), params, mean, square),
        mean,
        square,
    )


NHWC = "NHWC HWIO NHWC"
IMAGE = normal(2, 9, 11, 3)
LAYERS = [normal(7, 13, scale=0.3), normal(13, 7, scale=0.3)]

with_grad("activations", activations, normal(67, scale=3), tol=2)
case("activations_saturated", activations, fixed([-1e4, -100, -30, -0.0, 0, 30, 100, 1e4]), floor=1)
with_grad("softmax", lambda x: nn.softmax(x, 1) + nn.log_softmax(x, 0), normal(7, 35, scale=4))
case("softmax_masked", lambda x, m: nn.softmax(x, where=m), normal(19, 3, scale=50), bools(19, 3))
with_grad("layer_norm", layer_norm, normal(3, 5, 33), normal(33), normal(33))
case(
    "batch_norm_one_hot",
    lambda x, i: (nn.standardize(x, (0, 1, 2)), nn.one_hot(i, 5)),
    IMAGE,
    ints(-1, 7, 9),
)
with_grad(
    "attention_causal_grouped",
    partial(nn.dot_product_attention, is_causal=True),
    normal(2, 9, 4, 8),
    normal(2, 9, 2, 8),
    normal(2, 9, 2, 8),
    tol=2,
)
case(
    "attention_bf16",
    nn.dot_product_attention,
    *[normal(1, 7, 2, 16, dtype=jnp.bfloat16)] * 3,
    tol=2,
)
case("decode_step", decode_step, normal(2, 11, 8), normal(2, 11, 8), normal(3, 2, 8), index(6))
case("rotary", rotary, normal(13, 16))
with_grad("experts", experts, normal(9, 7), normal(7, 5), normal(5, 7, 3), tol=2)
with_grad("lstm", lstm, normal(6, 3, 5), normal(12, 28, scale=0.4), tol=2)
case(
    "embedding_loss_grad",
    jax.value_and_grad(cross_entropy),
    normal(23, 9),
    ints(0, 23, 3, 11),
    ints(0, 23, 3, 11),
)
case(
    "adam_step",
    adam_step,
    LAYERS,
    LAYERS,
    [uniform(0.1, 1, 7, 13), uniform(0.1, 1, 13, 7)],
    normal(5, 7),
    index(300),
)

with_grad("conv_strided", conv((2, 2), "SAME", NHWC), normal(2, 10, 11, 3), normal(3, 3, 3, 5))
with_grad(
    "conv_dilated_nchw",
    conv((1, 2), ((2, 1), (-1, 3)), rhs_dilation=(2, 3)),
    normal(2, 3, 9, 13),
    normal(5, 3, 3, 2),
)
with_grad(
    "conv_grouped",
    conv((1, 1), "VALID", NHWC, feature_group_count=3),
    normal(2, 7, 6, 6),
    normal(3, 2, 2, 9),
)
with_grad(
    "conv_depthwise", conv((2, 1), "SAME", NHWC, feature_group_count=3), IMAGE, normal(3, 3, 1, 6)
)
with_grad(
    "conv_transposed",
    lambda x, k: lax.conv_transpose(x, k, (2, 3), "SAME"),
    normal(2, 4, 5, 3),
    normal(4, 3, 3, 2),
)
with_grad(
    "conv_1d_causal",
    conv((1,), ((6, 0),), "NWC WIO NWC", rhs_dilation=(2,)),
    normal(2, 19, 5),
    normal(4, 5, 3),
)
with_grad("conv_3d", conv((1, 2, 1), "SAME"), normal(1, 2, 4, 5, 6), normal(3, 2, 2, 3, 3))
case(
    "conv_int8",
    conv((1, 1), "SAME", NHWC, preferred_element_type="int32"),
    ints(-128, 128, 1, 5, 7, 3, dtype="int8"),
    ints(-128, 128, 3, 3, 3, 5, dtype="int8"),
)

with_grad(
    "max_pool",
    lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME"),
    IMAGE,
)
with_grad(
    "avg_pool",
    lambda x: lax.reduce_window(x, 0.0, lax.add, (1, 2, 3, 1), (1, 2, 2, 1), "VALID") / 6,
    IMAGE,
)
case(
    "max_pool_jvp",
    lambda x, t: jax.jvp(
        lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (2, 2), (2, 2), "VALID"), (x,), (t,)
    ),
    normal(6, 8),
    normal(6, 8),
    tol=0,
)
with_grad("resize_bilinear", lambda x: jax.image.resize(x, (2, 14, 5, 3), "bilinear"), IMAGE)
case(
    "resize_methods",
    lambda x: [jax.image.resize(x, (2, 18, 7, 3), m) for m in ("nearest", "cubic", "lanczos3")],
    IMAGE,
    tol=2,
)
