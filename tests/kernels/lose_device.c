// Preloaded into the wgpu worker: destroys the device when a buffer for 7 rows of 2 heads of 64 floats is made.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <webgpu.h>

WGPUBuffer wgpuDeviceCreateBuffer(WGPUDevice device, const WGPUBufferDescriptor* descriptor) {
  if (descriptor->size == 7 * 2 * 64 * 4 + 256) ((WGPUProcDeviceDestroy)dlsym(RTLD_NEXT, "wgpuDeviceDestroy"))(device);
  return ((WGPUProcDeviceCreateBuffer)dlsym(RTLD_NEXT, "wgpuDeviceCreateBuffer"))(device, descriptor);
}
