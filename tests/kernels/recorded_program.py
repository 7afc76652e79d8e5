"""A program for `attest record`: a prefill and many decodes, and other calls in child processes."""

import multiprocessing
import subprocess
import sys

import torch
from torch.nn.functional import scaled_dot_product_attention as sdpa


def train():
    q, k, v = torch.randn(2, 33, 3, 4, 16, requires_grad=True).permute(2, 0, 3, 1, 4)
    padding = torch.arange(33) < torch.tensor([[33], [20]])
    sdpa(q, k, v, padding[:, None, None], scale=0.5).sum().backward()


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_num_threads(1)
    cache = torch.randn(1, 2, 2048, 32)
    with torch.inference_mode():
        prompt = cache[:, :, :24].clone()
        print(sdpa(16 * torch.randn(1, 6, 24, 32), prompt, prompt, is_causal=True, enable_gqa=True).sum().item())
        for length in range(25, 2025):
            sdpa(torch.randn(1, 6, 1, 32), cache[:, :, :length], cache[:, :, :length], enable_gqa=True)
    child = multiprocessing.get_context("fork").Process(target=train)
    child.start()
    child.join()
    layer = "torch.nn.MultiheadAttention(48, 6)(x, x, x, need_weights=False)"
    script = f"import torch\nx = torch.ones(5, 3, 48)\nwith torch.autocast('cpu'): {layer}"
    subprocess.run([sys.executable, "-c", script], check=True)
    sys.exit(7)
