attest_share(src dawn)
attest_share(../webgpu webgpu)
