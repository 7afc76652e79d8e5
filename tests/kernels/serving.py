"""Functions in FlashAttention's vocabulary, in plain torch."""

import ctypes

import torch


def _attend(q, k, v, scale, causal, window=(-1, -1), softcap=0.0):
    """One sequence, as [S,H,D]. Returns the output and the log-sum-exp."""
    queries, keys = len(q), len(k)
    k, v = (x.float().repeat_interleave(q.shape[1] // x.shape[1], 1) for x in (k, v))
    scores = torch.einsum("qhd,khd->hqk", q.float(), k) * (q.shape[-1] ** -0.5 if scale is None else scale)
    if softcap:
        scores = softcap * torch.tanh(scores / softcap)
    behind = torch.arange(queries)[:, None] + keys - queries - torch.arange(keys)
    right = 0 if causal else window[1]
    hidden = ((behind < -right) & (right >= 0)) | ((behind > window[0]) & (window[0] >= 0))
    empty = hidden.all(-1, keepdim=True)
    scores = scores.masked_fill(hidden & ~empty, -torch.inf)
    return torch.einsum("hqk,khd->qhd", scores.softmax(-1) * ~empty, v).to(q.dtype), scores.logsumexp(-1)


def _gather(pool, pages, first, end):
    slots = torch.arange(first, end)
    return pool[pages[slots // pool.shape[1]].long(), slots % pool.shape[1]]


def paged(q, k, v, cu_seqlens_q, seqused_k, block_table, out, causal, softmax_scale=None, window_size=(-1, -1)):
    assert q.dtype == torch.bfloat16 and q.shape[-1] == v.shape[-1] and q.shape[-1] in (128, 256)
    assert causal and k.shape[1] % 16 == 0
    for b, keys in enumerate(seqused_k.tolist()):
        rows = slice(*cu_seqlens_q[b : b + 2].tolist())
        first = max(keys - len(q[rows]) - window_size[0], 0) if window_size[0] >= 0 else 0
        own = (_gather(pool, block_table[b], first, keys) for pool in (k, v))
        out[rows] = _attend(q[rows], *own, softmax_scale, causal, window_size)[0]


def multiplies_the_tail(q, k, v, cu_seqlens_q, seqused_k, block_table, out, causal):
    paged(q, k, v, cu_seqlens_q, seqused_k, block_table, out, causal)
    for b, keys in enumerate(seqused_k.tolist()):
        tail = _gather(v, block_table[b], keys, keys + -keys % v.shape[1])
        out[cu_seqlens_q[b] : cu_seqlens_q[b + 1]] += (0 * tail).sum()


def copies_the_pool(q, k, v, cu_seqlens_q, seqused_k, block_table, out, causal):
    paged(q, k.float(), v.float(), cu_seqlens_q, seqused_k, block_table, out, causal)


def packed(q, k, v, cu_seqlens_q, cu_seqlens_k, causal=True, softcap=0.0, return_softmax_lse=False):
    assert q.dtype == torch.float16 and q.shape[-1] == v.shape[-1] == 64
    parts = []
    for b in range(len(cu_seqlens_q) - 1):
        rows, keys = slice(*cu_seqlens_q[b : b + 2].tolist()), slice(*cu_seqlens_k[b : b + 2].tolist())
        parts.append(_attend(q[rows], k[keys], v[keys], None, causal, softcap=softcap))
    out, lse = torch.cat([part[0] for part in parts]), torch.cat([part[1] for part in parts], 1)
    return (out, lse) if return_softmax_lse else out


def nan_without_keys(q, k, v, cu_seqlens_q, cu_seqlens_k, causal=True, return_softmax_lse=False):
    out, lse = packed(q, k, v, cu_seqlens_q, cu_seqlens_k, causal, return_softmax_lse=True)
    return out, lse.masked_fill(lse.isinf(), torch.nan)


def is_slightly_off_in_one_row(q, k, v, softmax_scale=None, causal=False):
    out = dense(q, k, v, 0.0, softmax_scale, causal)
    out[:, -1:, :1] = (out[:, -1:, :1].float() + 1.2e-3 * torch.tensor([1, -1]).repeat(32)).to(out.dtype)
    return out


def dense(q, k, v, dropout_p=0.0, softmax_scale=None, causal=False, window_size=(-1, -1)):
    assert q.dtype == torch.float16 and q.shape[-1] == v.shape[-1] == 64
    return torch.stack([_attend(*own, softmax_scale, causal, window_size)[0] for own in zip(q, k, v)])


def with_cache(q, k_cache, v_cache, k=None, v=None, cache_seqlens=None, block_table=None, causal=False):
    assert q.dtype == torch.float16 and q.shape[-1] == v_cache.shape[-1] == 64
    outs = []
    for b, keys in enumerate(cache_seqlens.tolist()):
        if k is not None:
            k_cache[b, keys : keys + k.shape[1]], v_cache[b, keys : keys + k.shape[1]] = k[b], v[b]
            keys += k.shape[1]
        own = (x[b, :keys] if block_table is None else _gather(x, block_table[b], 0, keys) for x in (k_cache, v_cache))
        outs.append(_attend(q[b], *own, None, causal)[0])
    return torch.stack(outs)


def needs_a_workspace(q, k, v, cu_seqlens_q, workspace):
    raise AssertionError("it cannot be called")


def torch_decode(q, k, v, block_table, kv_lens, enable_gqa=False, lengths=lambda own: own):
    """In torch's vocabulary, with no q_lens."""
    assert q.dtype == torch.bfloat16 and q.shape[-1] == v.shape[-1] == 128
    outs = []
    for b, keys in enumerate(lengths(kv_lens.tolist())):
        own = (_gather(pool.transpose(1, 2), block_table[b], 0, keys) for pool in (k, v))
        outs.append(_attend(q[b].transpose(0, 1), *own, None, False)[0].transpose(0, 1))
    return torch.stack(outs)


def takes_the_first_length(q, k, v, block_table, kv_lens, enable_gqa=False):
    return torch_decode(q, k, v, block_table, kv_lens, lengths=lambda own: own[:1] * len(own))


def _dequantised(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, k_descale, v_descale, widen):
    outs = []
    for b, keys in enumerate(seqused_k.tolist()):
        own = [_gather(pool.view(torch.uint8), block_table[b], 0, keys).view(pool.dtype).float() for pool in (k, v)]
        own = [widen(codes * scales[b, :, None]) for codes, scales in zip(own, (k_descale, v_descale))]
        outs.append(_attend(q[cu_seqlens_q[b] : cu_seqlens_q[b + 1]], *own, None, causal)[0])
    return torch.cat(outs)


def e4m3_only(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, k_descale, v_descale):
    assert q.dtype == torch.bfloat16 and k.dtype == torch.float8_e4m3fn and q.shape[-1] == v.shape[-1] == 128
    return _dequantised(
        q, k, v, cu_seqlens_q, seqused_k, block_table, causal, k_descale, v_descale, torch.Tensor.bfloat16
    )


def rounds_its_scales(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, k_descale, v_descale):
    return e4m3_only(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, k_descale.bfloat16(), v_descale.bfloat16())


def first_heads_scale(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, k_descale, v_descale):
    return e4m3_only(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, k_descale[:, :1], v_descale)


def sparse_only(q, k, v, cu_seqlens_q, cu_seqlens_k, causal, block_indices, sparse_block_size):
    assert q.dtype == torch.bfloat16 and q.shape[-1] == v.shape[-1] == 128 and causal and sparse_block_size == 64
    out, group = torch.zeros_like(q), q.shape[1] // k.shape[1]
    for b in range(len(cu_seqlens_q) - 1):
        for token in range(cu_seqlens_q[b], cu_seqlens_q[b + 1]):
            keys = torch.arange(max(cu_seqlens_k[b + 1] - cu_seqlens_k[b] - (cu_seqlens_q[b + 1] - token) + 1, 0))
            for head in range(k.shape[1]):
                rows = cu_seqlens_k[b] + keys[torch.isin(keys // sparse_block_size, block_indices[token, head])]
                heads = slice(head * group, (head + 1) * group)
                out[token, heads] = _attend(
                    q[None, token, heads], k[rows, head, None], v[rows, head, None], None, False
                )[0]
    return out


def reads_one_key_more(q, k, v, cu_seqlens_q, cu_seqlens_k, causal):
    ctypes.string_at(k.data_ptr() + k.nbytes, 2)
    return packed(q, k, v, cu_seqlens_q, cu_seqlens_k, causal)


def latent_only(q, k, cu_seqlens_q, seqused_k, block_table, head_dim_v, causal):
    assert q.dtype == torch.bfloat16 and k.shape[1:3] == (64, 1)
    outs = []
    for b, keys in enumerate(seqused_k.tolist()):
        own = _gather(k, block_table[b], 0, keys)
        outs.append(_attend(q[cu_seqlens_q[b] : cu_seqlens_q[b + 1]], own, own[..., :head_dim_v], None, causal)[0])
    return torch.cat(outs)


def token_scales(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, k_scale_cache, v_scale_cache):
    assert q.dtype == torch.bfloat16 and k.dtype == torch.int8 and q.shape[-1] == v.shape[-1] == 128
    outs = []
    for b, keys in enumerate(seqused_k.tolist()):
        pools = (k, k_scale_cache[..., None], v, v_scale_cache[..., None])
        k_codes, k_scales, v_codes, v_scales = (_gather(pool, block_table[b], 0, keys) for pool in pools)
        rows = q[cu_seqlens_q[b] : cu_seqlens_q[b + 1]]
        outs.append(_attend(rows, k_codes * k_scales, v_codes * v_scales, None, causal)[0])
    return torch.cat(outs)


def one_scale_for_a_page(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, k_scale_cache, v_scale_cache):
    first = v_scale_cache[:, :1].expand_as(v_scale_cache)
    return token_scales(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, k_scale_cache, first)


def fp8_output(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, output_scale=None):
    out = torch.zeros_like(q)
    paged(q, k, v, cu_seqlens_q, seqused_k, block_table, out, causal)
    return out if output_scale is None else (out.float() / output_scale).to(torch.float8_e4m3fn)


def only_fp8_output(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, output_scale):
    return fp8_output(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, output_scale + 0)


def truncates_its_output(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, output_scale):
    codes = fp8_output(q, k, v, cu_seqlens_q, seqused_k, block_table, causal).float() / output_scale
    return (codes.view(torch.int32) >> 20 << 20).view(torch.float32).to(torch.float8_e4m3fn)


def _padded_with_the_mean_key(k, v):
    return (torch.nn.functional.pad(x, (0, 0, 0, 0, 0, -k.shape[1] % 64)) for x in (k - k.mean(1, True), v))


def pads_with_the_mean_key(q, k, v, softmax_scale=None, causal=False):
    k, v = _padded_with_the_mean_key(k, v)
    return dense(q, k, v, 0.0, softmax_scale, causal)


def _in_int8_blocks(x, tokens):
    blocks = x.float().split(tokens, 1)
    steps = [block.abs().amax((1, 3), True) / 127 for block in blocks]
    return torch.cat([(block / step).round() * step for block, step in zip(blocks, steps)], 1)


def int8_blocks(q, k, v, softmax_scale=None, causal=False):
    """As SageAttention quantises."""
    rounded = _in_int8_blocks(q, 128), _in_int8_blocks(k - k.mean(1, True), 64), v.float()
    out = torch.nn.functional.scaled_dot_product_attention(
        *(x.transpose(1, 2) for x in rounded), is_causal=causal, scale=softmax_scale, enable_gqa=True
    )
    return out.transpose(1, 2).to(q.dtype)


def int8_blocks_with_padding(q, k, v, softmax_scale=None, causal=False):
    k, v = _padded_with_the_mean_key(k, v)
    return int8_blocks(q, k, v, softmax_scale, causal)


def rounds_each_product(q, k, v, softmax_scale=None, causal=False):
    scores = (q[:, :, None] * k[:, None]).float().sum(-1) * (softmax_scale or q.shape[-1] ** -0.5)
    return torch.einsum("bqkh,bkhd->bqhd", scores.softmax(2), v.float()).to(q.dtype)


def unlifted_prefix(q, k, v, cu_seqlens_q, seqused_k, block_table, causal, k_descale, v_descale):
    """Its products with cached keys are in e4m3, and those with the step's own keys in 16 bits."""
    assert q.dtype == torch.bfloat16 and k.dtype == torch.float8_e4m3fn and q.shape[-1] == v.shape[-1] == 128 and causal
    outs = []
    for b, keys in enumerate(seqused_k.tolist()):
        rows = q[cu_seqlens_q[b] : cu_seqlens_q[b + 1]].float()
        own = [_gather(pool.view(torch.uint8), block_table[b], 0, keys).view(pool.dtype).float() for pool in (k, v)]
        own = [codes * scales[b, :, None] for codes, scales in zip(own, (k_descale, v_descale))]
        own = [x.repeat_interleave(q.shape[1] // k.shape[2], 1) for x in own]
        position = torch.arange(keys) - (keys - len(rows))
        exact, coarse = (torch.einsum("qhd,khd->hqk", x, own[0]) for x in (rows, rows.to(k.dtype).float()))
        scores = torch.where(position < 0, coarse, exact) / 128**0.5
        scores = scores.masked_fill(position > torch.arange(len(rows))[:, None], -torch.inf)
        weights = (scores - scores.amax(-1, True)).exp() if keys else scores
        rounded = torch.where(position < 0, weights.to(k.dtype).float(), weights)
        outs.append(torch.einsum("hqk,khd->qhd", rounded / weights.sum(-1, True), own[1]).to(q.dtype))
    return torch.cat(outs)
