"""Attention with every feature that a function can name, written with autograd and apart from attest's oracle."""

import math

import torch


def gather_pages(pool, block_table, length):
    return pool[block_table.long()].transpose(1, 2).flatten(2, 3)[:, :, :length]


def sdpa(
    q,
    k,
    v,
    attn_mask=None,
    dropout_p=0.0,
    is_causal=False,
    scale=None,
    enable_gqa=False,
    window_size=(-1, -1),
    softcap=0.0,
    alibi_slopes=None,
    sinks=None,
    q_lens=None,
    kv_lens=None,
    block_table=None,
    return_lse=False,
):
    dtype = q.dtype
    if block_table is not None:
        length = attn_mask.shape[-1] if attn_mask is not None else int(kv_lens.max())
        k, v = (gather_pages(pool, block_table, length) for pool in (k, v))
    q, k, v = (x.double() for x in (q, k, v))
    k, v = (x.repeat_interleave(q.shape[1] // k.shape[1], 1) for x in (k, v))
    scores = q @ k.transpose(2, 3) * (q.shape[3] ** -0.5 if scale is None else scale)
    if softcap:
        scores = softcap * torch.tanh(scores / softcap)

    queries = q.shape[2] if q_lens is None else q_lens.view(-1, 1, 1, 1)
    keys = k.shape[2] if kv_lens is None else kv_lens.view(-1, 1, 1, 1)
    i, j = torch.arange(q.shape[2])[:, None], torch.arange(k.shape[2])
    ahead = j - (i if is_causal else i + keys - queries)
    left, right = window_size[0], 0 if is_causal else window_size[1]
    visible = (j < keys) & (i < queries) & ((ahead >= -left) | (left < 0)) & ((ahead <= right) | (right < 0))
    if alibi_slopes is not None:
        scores = scores - alibi_slopes.double().view(-1, 1, 1) * ahead.abs()
    if attn_mask is not None and attn_mask.dtype != torch.bool:
        scores, attn_mask = scores + attn_mask, attn_mask > -math.inf
    scores = scores.masked_fill(~(visible if attn_mask is None else visible & attn_mask), -math.inf)

    # One more column: the sink, or a weight that counts only in a row with no key.
    extra = torch.tensor(-1e300, dtype=torch.double) if sinks is None else sinks.double().view(-1, 1, 1)
    scores = torch.cat([scores, extra.expand(*scores.shape[:3], 1)], 3)
    out = (torch.dropout(scores.softmax(3)[..., :-1], dropout_p, True) @ v).to(dtype)
    return (out, scores.logsumexp(3).to(torch.promote_types(dtype, torch.float32))) if return_lse else out


def with_cache(q, k, v, k_cache, v_cache, start_pos, scale=None):
    end = start_pos + q.shape[1]
    k_cache[:, start_pos:end], v_cache[:, start_pos:end] = k, v
    q, k, v = (x.transpose(1, 2) for x in (q, k_cache[:, :end], v_cache[:, :end]))
    return sdpa(q, k, v, scale=scale, window_size=(-1, 0)).transpose(1, 2)


def into_buffer(q, k, v, out):
    """Leaves the last row unwritten if there are 5."""
    rows = 4 if q.shape[2] == 5 else q.shape[2]
    out[:, :, :rows] = sdpa(q, k, v)[:, :, :rows]


def without_autograd(q, k, v):
    return sdpa(q, k, v).detach()
