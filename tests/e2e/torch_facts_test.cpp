#include "support/sandbox.h"

namespace attest {
namespace {

using TorchFacts = Sandbox;

const std::string workers_python = "PYTHONPATH=\"$SOURCE/kernels/python:$SOURCE/kernels/sdk/python\" python3 ";

TEST_F(TorchFacts, ParentPrecisionSwitchesAreRestoredAndStillInheritedFrom) {
  write("c.yaml", "version: 1\nmatrices: {axes: {q_len: [1, 2, 3, 4, 5, 6]}}\n");
  expect_status(0, "attest run c.yaml --jobs 1 --backend python:precision.py:leaky");
  std::vector<TextMap> changes;
  for (const Result& result : report().results) changes.push_back(result.left_changed);
  const TextMap generic = {{"numerics.fp32_precision", "tf32"}, {"numerics.tf32", "true"}};
  EXPECT_EQ(changes, (std::vector<TextMap>{generic,
                                           generic,
                                           {{"numerics.cuda_fp32_precision", "tf32"}, {"numerics.tf32", "true"}},
                                           {{"numerics.cpu_fp32_precision", "bf16"}},
                                           {{"numerics.fp16_accumulation", "true"}},
                                           {}}));
}

TEST_F(TorchFacts, BothWorkersTakeTheSwitchesFromAProfile) {
  write("p.yaml", "version: 1\nnumerics: {cuda_fp32_precision: tf32, fp16_accumulation: true}\n");
  expect_status(0,
                "attest run sdpa --profile p.yaml --backend torch-cpu-math "
                "--backend python:torch.nn.functional:scaled_dot_product_attention");
  for (const Lane& lane : report().lanes) {
    EXPECT_EQ(lane.facts.numerics.at("tf32"), "true");
    EXPECT_EQ(lane.facts.numerics.at("fp16_accumulation"), "true");
  }
}

TEST_F(TorchFacts, PythonTellsRocmsVersionFromHips) {
  write("versions.py",
        "import torch\nfrom attest_function.device import amd_versions\ntorch.version.hip = '7.2.26015-fc0010cf6a'\n"
        "for torch.version.rocm, torch.__version__ in [('7.1.1', '2.11'), (None, '2.9+rocm7.0'), (None, '2.9')]:\n"
        "    print(*amd_versions().values())\n");
  EXPECT_EQ(expect_status(0, workers_python + "versions.py"), "7.2.26015 7.1.1\n7.2.26015 7.0\n7.2.26015\n");
}

// To the worker, "cpu:0" is a device with memory of its own.
TEST_F(TorchFacts, AWriteToAnInputOnADeviceComesBackAtAnySize) {
  write("device.py", R"(import mmap
from attest_function.tensors import Tensors
from attest_worker import Task, TensorRef
for size in (1 << 10, 1 << 22):
    task = Task("", "sdpa", {}, {"k": TensorRef("i8", [size], [1], 0, 0, size)}, {}, size, mmap.mmap(-1, size))
    tensors = Tensors(task, "cpu:0")
    tensors.inputs["k"][-1] = 7
    before = task.arena[-1]
    tensors.finish()
    print(before, task.arena[-1])
)");
  EXPECT_EQ(expect_status(0, workers_python + "device.py"), "0 7\n0 7\n");
}

TEST_F(TorchFacts, ANativeWorkerAsksTheRocmCoreBesideItsHip) {
  write("hip.c", "int hipRuntimeGetVersion(int* version) { *version = 70226015; return 0; }");
  write("core.c", "int getROCmVersion(unsigned* a, unsigned* b, unsigned* c) { *a = 7, *b = *c = 1; return 0; }");
  write("main.cpp", R"(#include <cstdio>
#include "rocm_version.h"
extern "C" int hipRuntimeGetVersion(int*);
int main() {
  int hip = 0;
  hipRuntimeGetVersion(&hip);
  for (auto [name, version] : attest::amd_versions(hip)) std::printf("%s=%s ", name.c_str(), version.c_str());
})");
  expect_status(0,
                "mkdir lib && ${CC:-cc} -shared -fPIC hip.c -o lib/libhip.so && ${CXX:-c++} -std=c++20 "
                "-I\"$SOURCE/kernels/hip\" main.cpp -Llib -lhip -ldl -o main");
  EXPECT_EQ(expect_status(0, "LD_LIBRARY_PATH=lib ./main"), "hip=7.2.26015 ");
  expect_status(0, "${CC:-cc} -shared -fPIC core.c -o lib/librocm-core.so.1");
  EXPECT_EQ(expect_status(0, "LD_LIBRARY_PATH=lib ./main"), "hip=7.2.26015 rocm=7.1.1 ");
}

}  // namespace
}  // namespace attest
