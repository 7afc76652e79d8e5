// The worker's side of attest's protocol. Node cannot map the arena, so it reads and writes it as a file.
import { readSync, writeSync } from "node:fs";

const PROTOCOL_VERSION = 1;
const CHANNEL = 3;
const ARENA = 4;

/** A strided view of a storage, which is a range of the arena. Strides and offset count elements. */
export interface TensorRef {
  dtype: string;
  shape: number[];
  strides: number[];
  offset: number;
  storage_start: number;
  storage_bytes: number;
}

export interface Call {
  attributes: { causal: string; scale?: number; start_pos?: number };
  inputs: Record<string, TensorRef>;
  outputs: Record<string, TensorRef>;
}

export class Refusal extends Error {}

/** After this error the worker must be replaced. */
export class Fatal extends Error {}

function transfer(move: typeof readSync, descriptor: number, bytes: Uint8Array, position: number | null): void {
  for (let done = 0; done < bytes.length; ) {
    done += move(descriptor, bytes, done, bytes.length - done, position === null ? null : position + done);
  }
}

export function readStorage(tensor: TensorRef): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(tensor.storage_bytes);
  transfer(readSync, ARENA, bytes, tensor.storage_start);
  return bytes;
}

export function writeStorage(tensor: TensorRef, bytes: Uint8Array): void {
  transfer(writeSync as typeof readSync, ARENA, bytes, tensor.storage_start);
}

function send(message: object): void {
  transfer(writeSync as typeof readSync, CHANNEL, Buffer.from(JSON.stringify(message) + "\n"), null);
}

/** The harness sends nothing more until it has the reply. */
function receive(): Call | null {
  const chunks: Buffer[] = [];
  while (chunks.at(-1)?.at(-1) !== "\n".charCodeAt(0)) {
    const chunk = Buffer.alloc(1 << 16);
    const count = readSync(CHANNEL, chunk);
    if (count === 0) return null;
    chunks.push(chunk.subarray(0, count));
  }
  return JSON.parse(Buffer.concat(chunks).toString());
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function reportAbsent(reason: string): void {
  send({ protocol: PROTOCOL_VERSION, absent: reason });
}

/** `kernel` writes every output, and returns the name of what ran. */
export async function serve(hello: object, kernel: (call: Call) => Promise<string>): Promise<void> {
  send({ protocol: PROTOCOL_VERSION, ...hello });
  for (let call = receive(); call !== null; call = receive()) {
    try {
      send({ status: "done", kernel: await kernel(call), outputs: call.outputs });
    } catch (error) {
      send({ status: error instanceof Refusal ? "refused" : "error", message: messageOf(error), fatal: error instanceof Fatal });
    }
  }
}
