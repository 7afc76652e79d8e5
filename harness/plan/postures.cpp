#include "plan/postures.h"

#include "base/format.h"
#include "model/case_id.h"
#include "model/impossible.h"

namespace attest {
namespace {

// The first is the plainest. The others are for kernels that insist on a length, a layout, heads or pages.
constexpr const char* postures[] = {
    "sdpa:batch=2",
    "sdpa:batch=2,kv_len=256,q_len=256",
    "sdpa:batch=2,kv_len=256,q_len=1",
    "sdpa:batch=2,k_layout=bshd,q_layout=bshd,v_layout=bshd",
    "sdpa:batch=2,kv_heads=2,q_heads=8",
    "sdpa:batch=2,kv_heads=8,q_heads=32",
    "sdpa:batch=2,q_heads=32",
    "sdpa:batch=2,kv_heads=1,q_heads=16",
    "sdpa:q_heads=1",
    "sdpa:batch=2,varlen=true",
    "sdpa:batch=2,page_size=16",
    "sdpa:batch=2,page_size=256",
    "sdpa:batch=2,page_size=1",
    "sdpa:batch=2,page_size=64",
    "sdpa:batch=2,page_size=32",
    "sdpa:batch=2,page_size=128",
    "sdpa:batch=2,kv_heads=1,page_size=64,q_heads=16",
    "sdpa:batch=2,kv_len=32,page_size=16,q_len=1",
    "sdpa:batch=2,kv_len=32,page_size=16,varlen=true",
    "sdpa:batch=2,kv_len=32,page_size=32,q_len=1",
    "sdpa:batch=2,kv_len=32,page_size=64,q_len=1",
    "sdpa:batch=2,kv_len=32,page_size=256,q_len=1",
    "sdpa:seqs=2x16/16",
    "sdpa:page_size=16,seqs=2x16/16",
    "sdpa:kv_heads=1,page_size=64,pool=latent,q_heads=16,seqs=2x1/16",
    "sdpa:out_quant=true,page_size=16,seqs=2x16/16",
    "sdpa:out_quant=true,seqs=2x16/16",
};

// For kernels that insist on lists of blocks.
Strings sparse_postures() {
  Strings all;
  for (const int block : {64, 16, 1, 32, 128}) {
    for (const int page_size : {0, 16, 64, 128})
      all.push_back(formatted("sdpa:batch=2,causal=bottom_right,page_size={},sparse_block={}", page_size, block));
  }
  return all;
}

void add_posture(std::vector<Case>& candidates, const std::string& posture, std::span<const HeadSizes> all_sizes) {
  const Case plain = parse_case_id(posture);
  for (const HeadSizes sizes : all_sizes) {
    for (const DType type : usual_types) candidates.push_back(altered(plain, setting(type, sizes)));
  }
}

std::vector<Case> in_every_posture(std::span<const HeadSizes> sizes) {
  std::vector<Case> candidates;
  for (const std::string posture : postures) {
    add_posture(candidates, posture, sizes);
    add_posture(candidates, posture + ",causal=top_left", sizes);
    if (contains(posture, "q_len=1") || contains(posture, "varlen") || contains(posture, "latent"))
      add_posture(candidates, posture + ",causal=bottom_right", sizes);
  }
  return candidates;
}

}  // namespace

const std::vector<Case>& unquantised_candidates() {
  static const std::vector<Case> all = [] {
    std::vector<Case> candidates = in_every_posture(usual_sizes);
    for (const std::string& posture : sparse_postures()) add_posture(candidates, posture, usual_sizes);
    add_posture(candidates, postures[0], rare_sizes());
    return candidates;
  }();
  return all;
}

const std::vector<Case>& quantised_candidates() {
  static const std::vector<Case> all = [] {
    constexpr HeadSizes sizes[] = {{128, 128}, {64, 64}, {256, 256}, {576, 512}};
    std::vector<Case> plain = in_every_posture(sizes), candidates;
    std::erase_if(plain, [](const Case& c) { return c.dtype == DType::f64; });
    for (const Format format : usual_formats()) {
      // A kernel that takes no e4m3 with a scale for each sequence is rare, and is looked for in fewer postures.
      const bool is_likely = format.kv == Quant::e4m3 && format.descale == Descale::sequence;
      for (const Case& c : plain) {
        const bool is_common = c.head_dim <= 128 && c.q_heads == 2 && c.kv_len == 16 && c.page_size <= 16 && !c.varlen;
        if (is_likely || is_common) candidates.push_back(altered(c, setting(format)));
      }
    }
    std::erase_if(candidates, [](const Case& c) { return why_impossible(c).has_value(); });
    return candidates;
  }();
  return all;
}

std::vector<Case> candidates_near(const Case& base, Format format) {
  std::vector<Case> candidates;
  for (const int64_t page_size : {base.page_size, int64_t{16}, int64_t{64}, int64_t{256}}) {
    for (const HeadSizes sizes : {HeadSizes{base.head_dim, base.v_head_dim}, {128, 128}}) {
      for (const DType type : {base.dtype, DType::bf16, DType::f16}) {
        Alteration change = setting(format);
        change.merge(setting(type, sizes));
        change["page_size"] = static_cast<double>(page_size);
        if (const Case c = altered(base, change); !why_impossible(c)) candidates.push_back(c);
      }
    }
  }
  return candidates;
}

}  // namespace attest
