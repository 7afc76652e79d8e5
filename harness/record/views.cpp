#include "record/views.h"

#include <algorithm>

#include "model/choices.h"

namespace attest {
namespace {

enum Axis : size_t { batch_axis, head_axis, row_axis, column_axis };

bool is_repeated(const RecordedView& view, size_t axis) { return view.shape[axis] > 1 && view.strides[axis] == 0; }

Layout layout_of(const RecordedView& view) {
  const auto& [size, stride] = view;
  const bool has_batch = size[batch_axis] > 1 && stride[batch_axis] > 0;
  if (size[column_axis] > 1 && stride[column_axis] > 1)
    return stride[row_axis] == 1 ? Layout::transposed : Layout::strided;
  if (stride[head_axis] > 0 && stride[row_axis] > stride[head_axis]) {
    if (has_batch && stride[row_axis] > stride[batch_axis]) return Layout::sbhd;
    return stride[row_axis] > size[head_axis] * size[column_axis] ? Layout::packed : Layout::bshd;
  }
  if (size[row_axis] > 1 && stride[row_axis] > size[column_axis])
    return stride[row_axis] % 2 == 0 ? Layout::padded : Layout::padded_odd;
  if (size[head_axis] == 1) return Layout::contiguous;
  if (has_batch && stride[head_axis] > stride[batch_axis]) return Layout::hbsd;
  return stride[head_axis] > size[row_axis] * size[column_axis] ? Layout::sliced : Layout::contiguous;
}

TextMap model_settings(const RecordedView& q, const RecordedView& k, const RecordedView& v) {
  return {{"q_heads", std::to_string(q.shape[head_axis])},
          {"kv_heads", std::to_string(k.shape[head_axis])},
          {"head_dim", std::to_string(q.shape[column_axis])},
          {"v_head_dim", std::to_string(v.shape[column_axis])}};
}

}  // namespace

TextMap dense_settings(const RecordedView& q, const RecordedView& k, const RecordedView& v) {
  TextMap settings = model_settings(q, k, v);
  const int64_t batch = std::max(q.shape[batch_axis], k.shape[batch_axis]);
  settings["batch"] = std::to_string(batch);
  settings["q_len"] = std::to_string(q.shape[row_axis]);
  settings["kv_len"] = std::to_string(k.shape[row_axis]);
  for (const auto& [name, view] : std::map<std::string, const RecordedView*>{{"q", &q}, {"k", &k}, {"v", &v}}) {
    settings[name + "_layout"] = name_of(layout_of(*view));
    if (is_repeated(*view, head_axis)) settings[name + "_alias"] = name_of(Alias::heads);
    if (is_repeated(*view, batch_axis) || view->shape[batch_axis] < batch)
      settings[name + "_alias"] = name_of(Alias::batch);
  }
  return settings;
}

TextMap mask_settings(const RecordedView& mask, const RecordedView& q, const RecordedView& k) {
  const std::vector<int64_t> scores = {q.shape[batch_axis], q.shape[head_axis], q.shape[row_axis], k.shape[row_axis]};
  const size_t absent = scores.size() - mask.shape.size();
  RecordedView whole{std::vector<int64_t>(absent, 1), std::vector<int64_t>(absent, 0)};
  std::string letters;
  bool is_expanded = false;
  for (size_t i = 0; i < mask.shape.size(); ++i) {
    const bool is_own = mask.shape[i] == scores[absent + i] && !is_repeated(mask, i);
    letters += is_own ? "bhqk"[absent + i] : '1';
    is_expanded |= is_repeated(mask, i);
    whole.shape.push_back(is_own ? mask.shape[i] : 1);
    whole.strides.push_back(mask.strides[i]);
  }
  return {{"mask_shape", letters.empty() ? "1" : letters},
          {"mask_expanded", is_expanded ? "true" : "false"},
          {"mask_layout", name_of(whole.shape[row_axis] == 1 ? Layout::contiguous : layout_of(whole))}};
}

TextMap step_settings(const RecordedView& q, const RecordedView& k, const RecordedView& v, bool is_paged) {
  TextMap settings = model_settings(q, k, v);
  const auto is_part_of_a_row = [](const RecordedView& view) { return layout_of(view) == Layout::packed; };
  if (is_part_of_a_row(q)) settings["q_layout"] = name_of(Layout::packed);
  if (!is_paged) {
    if (is_part_of_a_row(k)) settings["k_layout"] = name_of(Layout::packed);
    if (is_part_of_a_row(v)) settings["v_layout"] = name_of(Layout::packed);
  } else if (k.shape[head_axis] > 1 && k.shape[row_axis] > 1 && k.strides[head_axis] > k.strides[row_axis]) {
    settings["pool"] = name_of(Pool::transposed);
  } else if (k.strides[batch_axis] > k.shape[head_axis] * k.shape[row_axis] * k.shape[column_axis]) {
    settings["pool"] = name_of(Pool::fused);
  }
  return settings;
}

}  // namespace attest
