"""ONNX Runtime's GroupQueryAttention on the CPU, with one buffer for the past and the present, as its engine has it."""

from __future__ import annotations

import functools
from typing import Any

import onnxruntime
import torch
from attest_worker import Task
from onnx import TensorProto, helper
from torch import Tensor

ELEMENT_TYPES = {
    torch.float32: TensorProto.FLOAT,
    torch.float16: TensorProto.FLOAT16,
    torch.int32: TensorProto.INT32,
    torch.int8: TensorProto.INT8,
}
# In the operator's order. The lane leaves out those that have no name here.
INPUTS = [
    "q",
    "k",
    "v",
    "k_cache",
    "v_cache",
    "last_keys",
    "longest",
    *[""] * 4,
    "sinks",
    "k_scale",
    "v_scale",
    "",
    "",
    "q_lens",
]
# Each has the type of that input.
OUTPUTS = {"out": "q", "k_present": "k_cache", "v_present": "v_cache"}


@functools.lru_cache(maxsize=8)
def session_for(types: tuple[tuple[str, torch.dtype], ...], **attributes: Any) -> onnxruntime.InferenceSession:
    inputs = [helper.make_tensor_value_info(name, ELEMENT_TYPES[dtype], None) for name, dtype in types]
    outputs = [
        helper.make_tensor_value_info(name, ELEMENT_TYPES[dict(types)[like]], None) for name, like in OUTPUTS.items()
    ]
    given = [name if name in dict(types) else "" for name in INPUTS]
    while not given[-1]:
        given.pop()
    node = helper.make_node("GroupQueryAttention", given, list(OUTPUTS), domain="com.microsoft", **attributes)
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(helper.make_graph([node], "gqa", inputs, outputs), opset_imports=opsets, ir_version=10)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def run(inputs: dict[str, Tensor], out: Tensor, attributes: dict[str, Any]) -> None:
    session = session_for(tuple((name, tensor.dtype) for name, tensor in inputs.items()), **attributes)
    binding = session.io_binding()
    outputs = dict(zip(OUTPUTS, (out, inputs["k_cache"], inputs["v_cache"])))
    for bind, tensors in ((binding.bind_input, inputs), (binding.bind_output, outputs)):
        for name, tensor in tensors.items():
            bind(name, "cpu", 0, ELEMENT_TYPES[tensor.dtype], list(tensor.shape), tensor.data_ptr())
    session.run_with_iobinding(binding)


def by_token(tensor: Tensor) -> Tensor:
    return tensor.transpose(1, 2).flatten(2).contiguous()


def split_off_new_tokens(stored: Tensor, past: Tensor, lengths: Tensor, rows: int) -> tuple[Tensor, Tensor]:
    """A cache without the step's own tokens, which the operator must put there; and those, padded to `rows`."""
    # The cache needs room for that padding too.
    cache = torch.nn.functional.pad(stored, (0, 0, 0, max(int(past.max()) + rows - stored.shape[2], 0)))
    cache = cache.clone(memory_format=torch.contiguous_format)
    new = torch.stack([cache[b, :, first : first + rows] for b, first in enumerate(past.tolist())])
    for b in range(len(cache)):
        cache[b, :, past[b] : lengths[b]] = torch.nan if cache.is_floating_point() else 127
    return cache, new


def as_operators_scales(scales: Tensor, size: int) -> tuple[str, Tensor]:
    if (scales == scales[0, 0]).all():
        return "PER_TENSOR", scales[0, :1].clone()
    return "PER_CHANNEL", scales[:1, :, None, None].repeat(1, 1, 1, size)


class Attention:
    supports = (
        "dtype in [f32, f16] and head_dim % 8 == 0 and v_head_dim == head_dim and causal != none"
        " and (causal == bottom_right and q_len <= kv_len or q_len == kv_len and not varlen)"
        " and (kv_quant == none or kv_quant == int8 and descale != sequence)"
    )
    bottom_right = True

    def __init__(self) -> None:
        self.versions = {"onnxruntime": onnxruntime.__version__}
        self.conventions = dict.fromkeys(
            ["nonfinite_inputs", "nonpositive_scale", "zero_sizes", "invalid_calls"], "any"
        )
        schemas = onnxruntime.capi._pybind_state.get_all_operator_schema()
        names = [each.name for schema in schemas if schema.name == "GroupQueryAttention" for each in schema.inputs]
        if names[len(INPUTS) - 1 : len(INPUTS)] != ["query_seqlens"]:
            raise TypeError(
                f"GroupQueryAttention of onnxruntime {onnxruntime.__version__} has a signature that attest does not "
                f"know: input {len(INPUTS)} is not query_seqlens, as it is in 1.32"
            )

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        attest_task: Task,
        is_causal: bool = False,
        scale: float | None = None,
        enable_gqa: bool = False,
        window_size: tuple[int, int] = (-1, -1),
        softcap: float = 0.0,
        sinks: Tensor | None = None,
        q_lens: Tensor | None = None,
        kv_lens: Tensor | None = None,
        k_descale: Tensor | None = None,
        v_descale: Tensor | None = None,
    ) -> Tensor:
        batch, heads, rows, size = q.shape
        q_lens = torch.full((batch,), rows, dtype=torch.int32) if q_lens is None else q_lens
        kv_lens = torch.full((batch,), k.shape[2], dtype=torch.int32) if kv_lens is None else kv_lens
        past = kv_lens - q_lens
        if (past < 0).any() or (kv_lens == 0).any():
            raise NotImplementedError("each sequence must have a key, and each query its own")
        attributes: dict[str, Any] = {"num_heads": heads, "kv_num_heads": k.shape[1], "softcap": float(softcap)}
        inputs = {"q": by_token(q)}
        for name, stored, scales in (("k", k, k_descale), ("v", v, v_descale)):
            inputs[name + "_cache"], new = split_off_new_tokens(stored, past, kv_lens, rows)
            if scales is not None:
                # The operator takes new tokens unquantised, and finds the same codes again.
                new = new * scales[:, :, None, None]
                kind, inputs[name + "_scale"] = as_operators_scales(scales, size)
                attributes.update({name + "_quant_type": kind, "kv_cache_bit_width": 8})
            inputs[name] = by_token(new.to(q.dtype))
        inputs.update(last_keys=kv_lens - 1, longest=kv_lens.max())
        if sinks is not None:
            inputs["sinks"] = sinks.to(q.dtype)
            if not torch.equal(inputs["sinks"].float(), sinks):
                raise NotImplementedError("the sinks have the type of q, which does not hold this case's")
        # Without the lengths it takes a first prompt, a step of decodes, or a chunk of one sequence.
        if (q_lens != rows).any() or (batch > 1 and rows > 1 and past.any()):
            inputs["q_lens"] = q_lens
        attest_task.reply["kernel"] = "padded_chunks" if "q_lens" in inputs else "whole_chunks"
        if scale is not None:
            attributes["scale"] = float(scale)
        if window_size[0] >= 0:
            attributes["local_window_size"] = window_size[0] + 1
        out = torch.full_like(inputs["q"], torch.nan)
        run(inputs, out, attributes)
        return out.view(batch, rows, heads, size).transpose(1, 2)


attention = Attention()
