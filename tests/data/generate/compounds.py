"""Prints compounds.stablehlo.mlir: one function for each compound, named after it."""

import re

import flax.linen as nn
import jax
import jax.numpy as jnp


def layer(module):
    return lambda x, scale, bias: module.apply({"params": {"scale": scale, "bias": bias}}, x)


def plain_layer_norm(x, scale, bias):
    centred = x - x.mean(-1, keepdims=True)
    return centred / jnp.sqrt((centred**2).mean(-1, keepdims=True) + 1e-5) * scale + bias


def unary(function):
    return lambda x, scale, bias: function(x)


FUNCTIONS = {
    "softmax": unary(jax.nn.softmax),
    "softmax__bf16": unary(lambda x: jax.nn.softmax(x.astype(jnp.bfloat16))),
    "silu": unary(lambda x: x * jax.nn.sigmoid(x)),
    "silu__commuted": unary(lambda x: jax.nn.sigmoid(x) * x),
    "gelu__tanh": unary(jax.nn.gelu),
    "gelu__exact": unary(lambda x: jax.nn.gelu(x, approximate=False)),
    "gelu__erf": unary(lambda x: 0.5 * x * (1 + jax.lax.erf(x / jnp.float32(2**0.5)))),
    "rms_norm__flax": layer(nn.RMSNorm()),
    "rms_norm__plain": lambda x, scale, bias: x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-6) * scale,
    "layer_norm__flax": layer(nn.LayerNorm()),
    "layer_norm__plain": plain_layer_norm,
    "none__gate": lambda x, scale, bias: (x + bias) * jax.nn.sigmoid(x),
    "none__ratio": unary(lambda x: jnp.exp(x) / jnp.exp(x + 1).sum(-1, keepdims=True)),
    "none__sigmoid": unary(jax.nn.sigmoid),
    "none__relu": unary(lambda x: jnp.maximum(x, 0)),
}

for index, (name, function) in enumerate(FUNCTIONS.items()):
    text = jax.jit(function).lower(jnp.ones((4, 8)), jnp.ones(8), jnp.ones(8)).as_text()
    print("// -----\n" * (index > 0) + re.sub(r"module @\S+", f"module @{name}", text), end="")
