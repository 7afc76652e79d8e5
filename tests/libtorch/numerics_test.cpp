#include "numerics.h"

#include <ATen/Context.h>
#include <gtest/gtest.h>
#include <torch/version.h>

#if TORCH_VERSION_MAJOR > 2 || TORCH_VERSION_MINOR >= 10
namespace attest {
namespace {

TEST(LibTorchFlags, ParentPrecisionSwitchesAreRestoredAndStillInheritedFrom) {
  using at::Float32Backend, at::Float32Op, at::Float32Precision;
  at::Context& context = at::globalContext();
  Hello hello;
  const FlagGuard guard(torch_flags(), hello);
  for (int round = 0; round < 2; ++round) {
    context.setFloat32Precision(Float32Backend::GENERIC, Float32Op::ALL, Float32Precision::TF32);
    EXPECT_EQ(guard.restore(), (TextMap{{"numerics.fp32_precision", "tf32"}, {"numerics.tf32", "true"}}));
    context.setFloat32Precision(Float32Backend::CUDA, Float32Op::ALL, Float32Precision::TF32);
    EXPECT_EQ(guard.restore(), (TextMap{{"numerics.cuda_fp32_precision", "tf32"}, {"numerics.tf32", "true"}}));
    context.setFloat32Precision(Float32Backend::MKLDNN, Float32Op::ALL, Float32Precision::BF16);
    EXPECT_EQ(guard.restore(), (TextMap{{"numerics.cpu_fp32_precision", "bf16"}}));
    EXPECT_EQ(context.float32Precision(Float32Backend::MKLDNN, Float32Op::MATMUL), Float32Precision::NONE);
    EXPECT_FALSE(context.allowTF32CuBLAS());
  }
}

TEST(LibTorchFlags, Fp16AccumulationIsRestored) {
  Hello hello;
  const FlagGuard guard(torch_flags(), hello);
  at::globalContext().setAllowFP16AccumulationCuBLAS(true);
  EXPECT_EQ(guard.restore(), (TextMap{{"numerics.fp16_accumulation", "true"}}));
  EXPECT_FALSE(at::globalContext().allowFP16AccumulationCuBLAS());
}

}  // namespace
}  // namespace attest
#endif
