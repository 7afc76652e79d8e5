// Checks a call, and states it as dispatches of the shader's entry points.
import { type Call, Refusal, type TensorRef } from "./protocol.ts";

const MAX_VALUE_SIZE = 640;

export interface Dispatch {
  entryPoint: "copy_rows" | "attend";
  /** By the shader's names, each as [B,H,S,D]. */
  tensors: { q: TensorRef; k?: TensorRef; v?: TensorRef; mask?: TensorRef; out: TensorRef };
  diagonal?: number;
  scale?: number;
}

function demand(holds: boolean, what: string): void {
  if (!holds) throw new Error(what);
}

function headsFirst(tensor: TensorRef): TensorRef {
  const swapped = ([b, s, h, d]: number[]): number[] => [b, h, s, d];
  return { ...tensor, shape: swapped(tensor.shape), strides: swapped(tensor.strides) };
}

function rowsOf(tensor: TensorRef, first: number, count: number): TensorRef {
  demand(first + count <= tensor.shape[2], "the new tokens end past the cache");
  return { ...tensor, shape: tensor.shape.with(2, count), offset: tensor.offset + first * tensor.strides[2] };
}

function broadcast(mask: TensorRef, scores: number[]): TensorRef {
  const strides = scores.map((size, i) => {
    const own = mask.shape.at(i - 4) ?? 1;
    demand(own === size || own === 1, "the mask does not broadcast to the scores");
    return own === 1 ? 0 : (mask.strides.at(i - 4) ?? 0);
  });
  return { ...mask, shape: scores, strides };
}

function attend(call: Call, q: TensorRef, k: TensorRef, v: TensorRef, out: TensorRef): Dispatch {
  const [batch, heads, queries, headDim] = q.shape;
  const [, kvHeads, keys] = k.shape;
  demand(k.dtype === q.dtype && v.dtype === q.dtype, "q, k and v differ in type");
  demand(k.shape[0] === batch && k.shape[3] === headDim, "k differs from q in batch or head size");
  demand([0, 1, 2].every((i) => v.shape[i] === k.shape[i]), "v differs from k in batch, heads or rows");
  demand(heads === 0 || heads % kvHeads === 0, "the KV heads do not divide q's");
  if (v.shape[3] > MAX_VALUE_SIZE) throw new Refusal(`value sizes above ${MAX_VALUE_SIZE} are not supported`);
  const { causal, scale } = call.attributes;
  const mask = call.inputs.mask && broadcast(call.inputs.mask, [batch, heads, queries, keys]);
  return {
    entryPoint: "attend",
    tensors: { q, k, v, mask, out },
    diagonal: causal === "none" ? keys : causal === "top_left" ? 0 : keys - queries,
    scale: scale ?? 1 / Math.sqrt(Math.max(headDim, 1)),
  };
}

export function planDispatches(call: Call): Dispatch[] {
  const { inputs, outputs } = call;
  if (!inputs.k_cache) return [attend(call, inputs.q, inputs.k, inputs.v, outputs.out)];
  const start = call.attributes.start_pos ?? 0;
  const count = inputs.q.shape[1];
  const [kCache, vCache] = [outputs.k_cache, outputs.v_cache].map(headsFirst);
  const [k, v] = [kCache, vCache].map((cache) => rowsOf(cache, 0, start + count));
  return [
    { entryPoint: "copy_rows", tensors: { q: headsFirst(inputs.k), out: rowsOf(kCache, start, count) } },
    { entryPoint: "copy_rows", tensors: { q: headsFirst(inputs.v), out: rowsOf(vCache, start, count) } },
    attend(call, headsFirst(inputs.q), k, v, headsFirst(outputs.out)),
  ];
}
