// Runs one call's dispatches. Each storage is a buffer, whole, so that the harness sees a write between the elements.
import type { Dispatch } from "./attention.ts";
import { readStorage, Refusal, type TensorRef, writeStorage } from "./protocol.ts";

// These follow the shader.
const DTYPES = ["f32", "f16", "bf16", "bool"];
const BINDINGS = ["q", "k", "v", "mask", "out"] as const;
const ARGUMENT_WORDS = 52;

function viewWords(tensor: TensorRef | undefined): number[] {
  if (tensor && !DTYPES.includes(tensor.dtype)) throw new Refusal(`WGSL has no ${tensor.dtype}`);
  return tensor ? [...tensor.strides, tensor.offset, DTYPES.indexOf(tensor.dtype), 0, 0] : [0, 0, 0, 0, 0, DTYPES.length, 0, 0];
}

function encodeArguments({ tensors, diagonal = 0, scale = 0 }: Dispatch): Uint8Array<ArrayBuffer> {
  const keyShape = tensors.k?.shape.slice(1) ?? [0, 0, 0];
  const integers = [...BINDINGS.flatMap((name) => viewWords(tensors[name])), ...tensors.out.shape, ...keyShape, diagonal];
  const words = new Uint32Array(ARGUMENT_WORDS);
  words.set(integers);
  new Float32Array(words.buffer)[integers.length] = scale;
  return new Uint8Array(words.buffer);
}

export class Launcher {
  readonly #device: GPUDevice;
  readonly #storages = new Map<number, GPUBuffer>();
  readonly #buffers: GPUBuffer[] = [];

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** Runs a workgroup for each row of `out`. */
  dispatch(pipeline: GPUComputePipeline, dispatch: Dispatch): void {
    const { tensors } = dispatch;
    const uniform = this.#upload(encodeArguments(dispatch), GPUBufferUsage.UNIFORM);
    const [batch, heads, length, width] = tensors.out.shape;
    const rows = batch * heads * length;
    if (rows * width === 0) return;
    const entries = [{ binding: 0, resource: { buffer: uniform } }];
    for (const [i, name] of BINDINGS.entries()) {
      // Even an absent mask must have some buffer.
      const tensor = tensors[name] ?? (dispatch.entryPoint === "attend" ? tensors.q : undefined);
      if (tensor) entries.push({ binding: i + 1, resource: { buffer: this.#bufferOf(tensor) } });
    }
    const x = Math.min(rows, this.#device.limits.maxComputeWorkgroupsPerDimension);
    const encoder = this.#device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.#device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(x, Math.ceil(rows / x));
    pass.end();
    this.#device.queue.submit([encoder.finish()]);
  }

  async download(tensor: TensorRef): Promise<void> {
    const source = this.#bufferOf(tensor);
    const staging = this.#create(source.size, GPUBufferUsage.MAP_READ);
    const encoder = this.#device.createCommandEncoder();
    encoder.copyBufferToBuffer(source, 0, staging, 0, source.size);
    this.#device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    writeStorage(tensor, new Uint8Array(staging.getMappedRange()));
  }

  /** The garbage collector does not see the device's memory. */
  release(): void {
    for (const buffer of this.#buffers) buffer.destroy();
  }

  #create(size: number, usage: number): GPUBuffer {
    const buffer = this.#device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
    this.#buffers.push(buffer);
    return buffer;
  }

  #upload(bytes: Uint8Array<ArrayBuffer>, usage: number): GPUBuffer {
    const buffer = this.#create(bytes.length, usage);
    this.#device.queue.writeBuffer(buffer, 0, bytes);
    return buffer;
  }

  #bufferOf(tensor: TensorRef): GPUBuffer {
    const limit = Math.min(this.#device.limits.maxStorageBufferBindingSize, this.#device.limits.maxBufferSize);
    if (tensor.storage_bytes > limit) throw new Refusal(`a tensor is beyond the device's limit of ${limit} bytes for a buffer`);
    const buffer =
      this.#storages.get(tensor.storage_start) ?? this.#upload(readStorage(tensor), GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC);
    this.#storages.set(tensor.storage_start, buffer);
    return buffer;
  }
}
