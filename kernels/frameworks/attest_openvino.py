"""OpenVINO's ScaledDotProductAttention on its CPU plugin, in the type of the inputs."""

from __future__ import annotations

import functools
from typing import Any

import numpy
import openvino
from openvino import opset15

TYPES = {
    "float32": openvino.Type.f32,
    "float16": openvino.Type.f16,
    "bfloat16": openvino.Type.bf16,
    "bool": openvino.Type.boolean,
}
core = openvino.Core()


@functools.lru_cache(maxsize=None)
def _request(operands: tuple[tuple[str, int], ...], is_causal: bool) -> Any:
    """`operands` has the type and rank of each input. All sizes are dynamic, as in an exported model."""
    inputs = [opset15.parameter([-1] * rank, TYPES[dtype]) for dtype, rank in operands]
    model = openvino.Model([opset15.scaled_dot_product_attention(*inputs, causal=is_causal)], inputs)
    wanted = TYPES[operands[0][0]]
    compiled = core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": wanted, "INFERENCE_NUM_THREADS": 2})
    used = compiled.get_property("INFERENCE_PRECISION_HINT")
    if used not in (wanted, openvino.Type.f32):
        raise NotImplementedError(f"on this CPU, OpenVINO computes {operands[0][0]} in {used.get_type_name()}")
    return compiled.create_infer_request()


def _tensor(array: Any) -> Any:
    tensor = openvino.Tensor(TYPES[array.dtype.name], array.shape)
    tensor.data[...] = array.view(tensor.data.dtype)  # It shows bfloat16 as float16.
    return tensor


class Attention:
    supports = "dtype != f64 and q_heads == kv_heads and mask_dtype == dtype"
    precision = ["prescaled_q", "stored_scores"]
    conventions = {"empty_rows": "any", "zero_sizes": "any"}
    versions = {"openvino": openvino.__version__.split("-")[0]}

    def __call__(
        self, q: Any, k: Any, v: Any, attn_mask: Any = None, is_causal: bool = False, scale: float | None = None
    ) -> Any:
        if attn_mask is not None and attn_mask.ndim < 2:
            raise NotImplementedError("OpenVINO's mask has two dimensions or more")
        operands = [q, k, v] if attn_mask is None else [q, k, v, attn_mask]
        if scale is not None:
            if numpy.array(scale, q.dtype) != numpy.float32(scale):
                raise NotImplementedError("OpenVINO's scale has the type of q, which does not hold this case's")
            operands += [numpy.zeros((), q.dtype)] * (attn_mask is None) + [numpy.array(scale, q.dtype)]
        request = _request(tuple((x.dtype.name, x.ndim) for x in operands), is_causal)
        request.set_input_tensors(dict(enumerate(map(_tensor, operands))))
        request.infer()
        return request.get_output_tensor().data.view(q.dtype).copy()


attention = Attention()
