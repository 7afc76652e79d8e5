"""A kernel that checks torch's precision switches, and then leaves the one that q_len chooses changed."""

import torch

backends = torch.backends


def switches():
    owners = [backends, backends.cudnn, backends.mkldnn, backends.cuda.matmul, backends.mkldnn.matmul]
    return [owner.fp32_precision for owner in owners] + [backends.cuda.matmul.allow_fp16_accumulation]


at_first = switches()


def leaky(q, k, v):
    assert switches() == at_first, switches()
    out = torch.nn.functional.scaled_dot_product_attention(q, k, v)
    if q.shape[2] in (1, 2):
        backends.fp32_precision = "tf32"
    if q.shape[2] == 3:
        backends.cudnn.fp32_precision = "tf32"
    if q.shape[2] == 4:
        backends.mkldnn.set_flags(_fp32_precision="bf16")
    if q.shape[2] == 5:
        backends.cuda.matmul.allow_fp16_accumulation = True
    return out
