"""The GPU oracle on the user's own torch. harness/protocol/gpu_oracle.h says what it gets and gives."""
