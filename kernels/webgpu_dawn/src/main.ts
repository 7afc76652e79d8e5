// The webgpu-dawn backend: node main.ts SHADER FOLDER, where the folder's node_modules holds Dawn.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

import { type Dispatch, planDispatches } from "./attention.ts";
import { Launcher } from "./launcher.ts";
import { type Call, Fatal, messageOf, reportAbsent, serve } from "./protocol.ts";

interface Session {
  gpu: GPU; // Dawn shuts down when this is collected.
  device: GPUDevice;
  facts: object;
  pipelines: Record<Dispatch["entryPoint"], GPUComputePipeline>;
  loss?: string;
}

async function openSession(shader: string, folder: string): Promise<Session> {
  const entry = createRequire(join(folder, "package.json")).resolve("webgpu");
  const dawn: { create(flags: string[]): GPU; globals: object } = await import(entry);
  Object.assign(globalThis, dawn.globals);
  const gpu = dawn.create([]);
  const wantsGpu = process.env.ATTEST_DEVICE?.startsWith("cuda") ?? false;
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("WebGPU finds no adapter");
  const { vendor, architecture, device: name, isFallbackAdapter } = adapter.info;
  const isLavapipe = name.startsWith("llvmpipe");
  if (wantsGpu === (isLavapipe || isFallbackAdapter)) {
    throw new Error(wantsGpu ? "WebGPU finds no GPU" : "WebGPU finds no CPU driver, such as lavapipe; for a GPU, pass --device cuda");
  }
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const device = await adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });
  const module = device.createShaderModule({ code: readFileSync(shader, "utf8") });
  const compile = (entryPoint: string): Promise<GPUComputePipeline> =>
    device.createComputePipelineAsync({ layout: "auto", compute: { module, entryPoint } });
  const { version } = JSON.parse(readFileSync(join(dirname(entry), "package.json"), "utf8"));
  const session: Session = {
    gpu,
    device,
    facts: {
      platform: "webgpu",
      arch: isLavapipe ? "lavapipe" : `${vendor}-${architecture}`,
      device: name,
      versions: { dawn: version, node: process.versions.node },
    },
    pipelines: { copy_rows: await compile("copy_rows"), attend: await compile("attend") },
  };
  void device.lost.then((info) => (session.loss = `the device was lost: ${info.message}`));
  return session;
}

async function run(session: Session, call: Call): Promise<string> {
  const { device } = session;
  const launcher = new Launcher(device);
  const filters = ["validation", "out-of-memory", "internal"] as const;
  for (const filter of filters) device.pushErrorScope(filter);
  let thrown: unknown;
  try {
    for (const dispatch of planDispatches(call)) launcher.dispatch(session.pipelines[dispatch.entryPoint], dispatch);
    for (const output of Object.values(call.outputs)) await launcher.download(output);
  } catch (error) {
    thrown = error;
  }
  launcher.release();
  // The device's own account comes first: what was thrown is often only its consequence.
  const errors = await Promise.all(filters.map(() => device.popErrorScope()));
  const failure = session.loss ?? errors.find((error) => error !== null)?.message;
  if (failure !== undefined) throw new Fatal(failure);
  if (thrown !== undefined) throw thrown;
  return "wgsl";
}

const session = await openSession(process.argv[2], process.argv[3]).catch((error) => reportAbsent(messageOf(error)));
if (session) {
  await serve({ facts: session.facts, features: ["bottom_right", "causal_with_mask", "kv_cache"] }, (call) => run(session, call));
}
process.exit(0); // Dawn keeps the event loop alive.
