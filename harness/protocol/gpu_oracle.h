#pragma once

// What the harness and the GPU oracle exchange beside the tensors, each as a row of f64. The call's op is "judge".
// Its inputs are q, k, v, any mask and grad_out, `got_NAME` for each output of the kernel, `key_ranges`
// (i32 [Sq,2]: the keys that each query can see) and `model`. Its outputs are a summary under each NAME.
namespace attest {

/// The constants of docs/error-model.md for one case.
struct ModelConstants {
  double scale;
  double u32;
  double r;
  double t;
  double w;           ///< Without ws.
  double acc_keys;    ///< acc(Sk)
  double acc_values;  ///< acc(Dv)
  double acc_queries;
  double acc_group;  ///< acc(Sq · the query heads of a group)
  double stored_dq;  ///< Roundings under `stored_accumulators`.
  double stored_dkv;
};

/// One output against the plain reference, over all its elements.
struct ErrorSummary {
  double sum_z2;
  double sum_signed_z;
  double sum_error2;
  double sum_value2;
  double max_abs_error;
  double max_mixed_error;
  double max_signal;  ///< |reference| / σ
  double max_z;
  double worst_position;  ///< Of that z, counted through [B,H,S,D].
  double worst_value;
  double worst_sigma;
};

}  // namespace attest
