#pragma once

#include "protocol/messages.h"

// The case parameters that come nearest to some tensors' shapes and strides.
namespace attest {

struct RecordedView {
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
};

/// All are [B,H,S,D].
TextMap dense_settings(const RecordedView& q, const RecordedView& k, const RecordedView& v);
/// The mask has four dimensions or fewer.
TextMap mask_settings(const RecordedView& mask, const RecordedView& q, const RecordedView& k);
/// q is [1,H,T,D]. So are k and v, or else they are pools of [pages,H,page_size,D].
TextMap step_settings(const RecordedView& q, const RecordedView& k, const RecordedView& v, bool is_paged);

}  // namespace attest
