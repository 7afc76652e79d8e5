// Preloaded into the Dawn worker: destroys the device when a buffer for 7 rows of 2 heads of 64 floats is made.
import { createRequire } from "node:module";

const { globals } = await import(createRequire(`${process.argv[3]}/package.json`).resolve("webgpu"));
const { createBuffer } = globals.GPUDevice.prototype;
globals.GPUDevice.prototype.createBuffer = function (descriptor) {
  if (descriptor.size === 7 * 2 * 64 * 4 + 256) this.destroy();
  return createBuffer.call(this, descriptor);
};
