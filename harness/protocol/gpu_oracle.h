#pragma once

// What the harness and the GPU oracle exchange beside the tensors, each as a row of f64. The call's op is "judge".
// Its inputs are q, k, v, any mask and grad_out, `got_NAME` for each output of the kernel, `key_ranges`
// (i32 [Sq,2]: the keys that each query can see) and `model`. Its outputs are a summary under each NAME.
// An oracle whose hello lists "serving" also gets forward calls with `serving_model`, and any `sinks`, `alibi_slopes`,
// `diagonals` (i32 [B,1]) and `NAME_descale`. With `lengths` (i32 [B,2]) q, k, v and `got_NAME` are
// [1,H,T,D]. They and `key_ranges` then have the rows of one sequence after another.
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

/// Those of the features and of quantised calls. Each is 0 for a case without it.
struct ServingConstants {
  double softcap;
  double tanh_roundoff;
  double sum_cutoff;  ///< Of matrix units for 8-bit operands.
  double r_weight;
  double r_widened;
  double operand_variance;
  double drops_equal_columns;  ///< 1 if a column of k whose codes are all equal adds no error.
  double q_step;
  double weight_step;
  double output_roundoff;
  double output_step;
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
  double worst_position;  ///< Of that z, counted through [B,H,S,D]. With `lengths`, S is the most queries.
  double worst_value;
  double worst_sigma;
};

}  // namespace attest
