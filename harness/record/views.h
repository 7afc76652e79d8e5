#pragma once

#include "base/strings.h"

// The case parameters that come nearest to some tensors' shapes and strides.
namespace attest {

struct View {
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
};

/// All are [B,H,S,D].
TextMap dense_settings(const View& q, const View& k, const View& v);
/// The mask has four dimensions or fewer.
TextMap mask_settings(const View& mask, const View& q, const View& k);
/// q is [1,H,T,D]. So are k and v, or else they are pools of [pages,H,page_size,D].
TextMap step_settings(const View& q, const View& k, const View& v, bool is_paged);

}  // namespace attest
