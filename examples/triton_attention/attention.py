"""One tile of attention: softmax(scale * q @ kt) @ v."""

import triton
import triton.language as tl


@triton.jit  # type: ignore[untyped-decorator]
def attention(
    q: tl.tensor,
    kt: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    scale: tl.tensor,
    TOKENS: tl.constexpr,
    CHANNELS: tl.constexpr,
) -> None:
    tokens = tl.arange(0, TOKENS)
    channels = tl.arange(0, CHANNELS)
    tile = tokens[:, None] * CHANNELS + channels[None, :]
    keys = tl.load(kt + channels[:, None] * TOKENS + tokens[None, :])
    scores = scale * tl.dot(tl.load(q + tile), keys)
    weights = tl.exp(scores - tl.max(scores, 1)[:, None])
    mixed = tl.dot(weights.to(tl.bfloat16), tl.load(v + tile))
    tl.store(out + tile, mixed / tl.sum(weights, 1)[:, None])
