# Float32 matrix products in TF32, as many training scripts ask for.
version: 1
numerics: {tf32: true}
