// Attention with an online softmax, for webgpu-wgpu and webgpu-dawn. A workgroup computes one row of the output.
//
// Tensors are arrays of words, so float16 and bfloat16 need no extension and round alike on every device. WGSL may
// assume that no value is infinite, so a hidden key is a flag here and never a score.

const WIDTH = 64u;  // Threads in a workgroup, and keys in a tile.
const MAX_COLUMNS = 10u;  // For each thread: the largest value size is WIDTH times this.
const LOWEST = -0x1.fffffep127f;

const F32 = 0u;
const F16 = 1u;
const BF16 = 2u;
const BOOL = 3u;
const ABSENT = 4u;

// [B,H,S,D], counted in elements.
struct View {
  strides: vec4u,
  offset: u32,
  dtype: u32,
}

struct Arguments {
  q: View,
  k: View,
  v: View,
  mask: View,
  out: View,
  shape: vec4u,  // Of out.
  kv_heads: u32,
  kv_len: u32,
  head_dim: u32,
  diagonal: i32,  // Query i sees the keys up to i + diagonal.
  scale: f32,
}

@group(0) @binding(0) var<uniform> p: Arguments;
@group(0) @binding(1) var<storage> q: array<u32>;
@group(0) @binding(2) var<storage> k: array<u32>;
@group(0) @binding(3) var<storage> v: array<u32>;
@group(0) @binding(4) var<storage> mask: array<u32>;
// Two 16-bit elements share a word, and may belong to different threads.
@group(0) @binding(5) var<storage, read_write> out: array<atomic<u32>>;

var<workgroup> scores: array<f32, WIDTH>;
var<workgroup> weights: array<f32, WIDTH>;

fn position(view: View, index: vec4u) -> u32 {
  return view.offset + dot(view.strides, index);
}

fn word_of(dtype: u32, at: u32) -> u32 {
  return at >> select(select(1u, 2u, dtype == BOOL), 0u, dtype == F32);
}

// The element's value, as the bits of a float32. A false mask entry is minus infinity.
fn widen(dtype: u32, word: u32, at: u32) -> u32 {
  if dtype == F32 { return word; }
  if dtype == BOOL { return select(0u, 0xff800000u, extractBits(word, at % 4u * 8u, 8u) == 0u); }
  let bits = extractBits(word, at % 2u * 16u, 16u);
  if dtype == BF16 { return bits << 16u; }
  let rest = bits & 0x7fffu;
  let normal = (rest << 13u) + select(112u << 23u, 224u << 23u, rest >= 0x7c00u);
  return ((bits >> 15u) << 31u) | select(normal, bitcast<u32>(f32(rest) * 0x1p-24f), rest < 0x400u);
}

fn shift_to_nearest_even(bits: u32, by: u32) -> u32 {
  return (bits + (1u << (by - 1u)) - 1u + ((bits >> by) & 1u)) >> by;
}

fn narrow(dtype: u32, bits: u32) -> u32 {
  let rest = bits & 0x7fffffffu;
  if rest > 0x7f800000u { return 0x7fffu; }
  if dtype == BF16 { return shift_to_nearest_even(bits, 16u); }
  var magnitude = min(shift_to_nearest_even(rest - (112u << 23u), 13u), 0x7c00u);
  if rest < (113u << 23u) { magnitude = u32(round(bitcast<f32>(rest) * 0x1p24f)); }
  return ((bits >> 31u) << 15u) | magnitude;
}

fn store(index: vec4u, bits: u32) {
  let at = position(p.out, index);
  if p.out.dtype == F32 {
    atomicStore(&out[at], bits);
  } else {
    let shift = at % 2u * 16u;
    atomicAnd(&out[at / 2u], ~(0xffffu << shift));
    atomicOr(&out[at / 2u], narrow(p.out.dtype, bits) << shift);
  }
}

// A dimension of a dispatch holds only 65,535 workgroups, so the rows are spread over two. Spare workgroups get a
// batch index past the end.
fn row_of(group: vec3u, groups: vec3u) -> vec3u {
  let row = group.y * groups.x + group.x;
  return vec3u(row / p.shape.z / p.shape.y, row / p.shape.z % p.shape.y, row % p.shape.z);
}

// Copies q to out. The host binds new tokens and a cache's rows to those names.
@compute @workgroup_size(WIDTH)
fn copy_rows(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let row = row_of(group, groups);
  if row.x >= p.shape.x { return; }
  for (var d = thread; d < p.shape.w; d += WIDTH) {
    let at = position(p.q, vec4u(row, d));
    store(vec4u(row, d), widen(p.q.dtype, q[word_of(p.q.dtype, at)], at));
  }
}

fn product(row: vec3u, key: vec3u) -> f32 {
  var q_at = position(p.q, vec4u(row, 0u));
  var k_at = position(p.k, vec4u(key, 0u));
  var sum = 0.0;
  for (var d = 0u; d < p.head_dim; d++) {
    sum += bitcast<f32>(widen(p.q.dtype, q[word_of(p.q.dtype, q_at)], q_at))
         * bitcast<f32>(widen(p.k.dtype, k[word_of(p.k.dtype, k_at)], k_at));
    q_at += p.q.strides.w;
    k_at += p.k.strides.w;
  }
  return sum;
}

fn bias_bits(row: vec3u, key: u32) -> u32 {
  if p.mask.dtype == ABSENT { return 0u; }
  let at = position(p.mask, vec4u(row, key));
  return widen(p.mask.dtype, mask[word_of(p.mask.dtype, at)], at);
}

@compute @workgroup_size(WIDTH)
fn attend(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let row = row_of(group, groups);
  if row.x >= p.shape.x { return; }
  let kv_head = vec2u(row.x, row.y / (p.shape.y / p.kv_heads));
  let keys = u32(clamp(i32(row.z) + p.diagonal + 1, 0, i32(p.kv_len)));
  var top = LOWEST;
  var sum = 0.0;
  var columns: array<f32, MAX_COLUMNS>;

  for (var first = 0u; first < keys; first += WIDTH) {
    let count = min(WIDTH, keys - first);
    let bias = bias_bits(row, min(first + thread, keys - 1u));
    let is_visible = thread < count && bias != 0xff800000u;
    var score = LOWEST;
    if is_visible { score = product(row, vec3u(kv_head, first + thread)) * p.scale + bitcast<f32>(bias); }
    scores[thread] = score;
    workgroupBarrier();

    let old_top = top;
    for (var j = 0u; j < count; j++) { top = max(top, scores[j]); }
    let keep = exp(old_top - top);
    weights[thread] = select(0.0, exp(score - top), is_visible);
    workgroupBarrier();

    var tile_sum = 0.0;
    for (var j = 0u; j < count; j++) { tile_sum += weights[j]; }
    sum = sum * keep + tile_sum;
    for (var d = thread; d < p.shape.w; d += WIDTH) {
      var at = position(p.v, vec4u(kv_head, first, d));
      var part = 0.0;
      for (var j = 0u; j < count; j++) {
        part += weights[j] * bitcast<f32>(widen(p.v.dtype, v[word_of(p.v.dtype, at)], at));
        at += p.v.strides.z;
      }
      columns[d / WIDTH] = columns[d / WIDTH] * keep + part;
    }
  }

  for (var d = thread; d < p.shape.w; d += WIDTH) {
    store(vec4u(row, d), bitcast<u32>(select(columns[d / WIDTH] / sum, 0.0, sum == 0.0)));
  }
}
