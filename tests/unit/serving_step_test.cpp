#include "call/presentation.h"
#include "inputs/pattern.h"
#include "model/case_id.h"
#include "model/primer.h"
#include "support/checks.h"

namespace attest {
namespace {

const Strings flash_features = {"packed", "varlen", "paged", "window"};

Request request_for(const std::string& id, const Strings& features = flash_features) {
  const Problem problem = make_problem(parse_case_id(id));
  return presentation_of(problem.c, features).encode(problem, 0, features);
}

std::vector<double> row_of(const Request& request, const std::string& name, int64_t row = 0) {
  const Tensor& tensor = request.inputs.at(name).tensor;
  std::vector<double> values(tensor.shape[3]);
  tensor.read_row(0, 0, row, values);
  return values;
}

std::string error_in_id(const std::string& id) try {
  parse_case_id(id);
  return "";
} catch (const InputError& error) {
  return error.what();
}

TEST(SequenceList, HasOneSpellingAndSetsTheSizes) {
  const Case c = parse_case_id("sdpa:seqs=1/ 5 + 1/5+2X 3/7+3x0/2..6");
  EXPECT_EQ(case_id(c), "sdpa:seqs=2x1/5+2x3/7+3x0/2..6");
  EXPECT_EQ(c.seqs.all(), (std::vector<Lengths>{{1, 5}, {1, 5}, {3, 7}, {3, 7}, {0, 2}, {0, 4}, {0, 6}}));
  EXPECT_EQ(std::tuple(c.batch, c.q_len, c.kv_len, c.varlen), std::tuple(7, 3, 7, true));
}

TEST(SequenceList, ABadStepIsRefusedWithItsCause) {
  const std::pair<const char*, const char*> errors[] = {
      {"seqs=1", "QUERIES/KEYS"},
      {"seqs=1/2/3", "QUERIES/KEYS"},
      {"seqs=0x1/2", "at least 1"},
      {"seqs=1/-2", "QUERIES/KEYS"},
      {"seqs=1/5..9", "needs a count"},
      {"seqs=5000x1/5", "4096 sequences at most"},
      {"seqs=4000x1/2000000000", "tokens at most"},
      {"seqs=1/5,kv_len=9", "kv_len has no effect"},
      {"seqs=1/5,page_size=4,spare_columns=-1", "from 0 to"},
      {"seqs=1/5,page_size=4,freed_pages=true", "window_left"},
      {"seqs=1/5,page_size=4,pool=latent,v_head_dim=99", "must not exceed head_dim"},
      {"unused=nan", "needs seqs"}};
  for (const auto& [settings, cause] : errors)
    EXPECT_TRUE(mentions(error_in_id(std::string("sdpa:") + settings), {cause}));
}

TEST(SequenceList, APrimingCallHasTheSameSizesInAnotherOrder) {
  EXPECT_EQ(case_id(primer_of(parse_case_id("sdpa:primed_by=lengths,seqs=1/9+4/30"))), "sdpa:seqs=4/30+1/9");
}

TEST(PackedStep, HasOffsetsAndSpareRowsThatHoldNaN) {
  const Request request = request_for("sdpa:seqs=1/9+0/4+3/5,spare_rows=2,unused=nan");
  EXPECT_EQ(row_of(request, "cu_seqlens_q"), (std::vector<double>{0, 1, 1, 4}));
  EXPECT_EQ(row_of(request, "cu_seqlens_k"), (std::vector<double>{0, 9, 13, 18}));
  EXPECT_EQ(request.inputs.at("q").view().shape, (Shape{6, 2, 64}));
  EXPECT_EQ(request.inputs.at("q").view().strides, (Shape{128, 64, 1}));
  EXPECT_FALSE(std::isnan(row_of(request, "k", 17)[0]));
  EXPECT_TRUE(std::isnan(row_of(request, "k", 18)[0]));
  EXPECT_EQ(std::pair(*request.attributes.max_seqlen_q, *request.attributes.max_seqlen_k),
            std::pair(int64_t{3}, int64_t{9}));
}

TEST(PackedStep, SharesWholePagesOfAPrefixAndGivesBackThoseBehindTheWindow) {
  const Request shared = request_for("sdpa:page_size=4,seqs=1/12+1/11,shared_prefix=6");
  EXPECT_EQ(row_of(shared, "block_table", 0)[0], row_of(shared, "block_table", 1)[0]);
  EXPECT_NE(row_of(shared, "block_table", 0)[1], row_of(shared, "block_table", 1)[1]);

  const Request freed = request_for("sdpa:freed_pages=true,page_size=4,seqs=2/14,unused=nan,window_left=4");
  std::vector<bool> is_nan;
  for (const double page : row_of(freed, "block_table"))
    is_nan.push_back(std::isnan(freed.inputs.at("v").tensor.at({static_cast<int64_t>(page), 0, 0, 0})));
  EXPECT_EQ(is_nan, (std::vector{true, true, false, false}));
}

TEST(PackedStep, EverySlotOfAPoolWithoutAKeyHoldsBait) {
  const std::pair<std::string, int64_t> keys_by_settings[] = {{"", 23},
                                                              {",pool=fused", 23},
                                                              {",pool=transposed", 23},
                                                              {",pool=latent", 23},
                                                              {",shared_prefix=6", 19},
                                                              {",freed_pages=true,window_left=2", 7}};
  for (const auto& [settings, keys] : keys_by_settings) {
    const Request request = request_for("sdpa:page_size=4,seqs=1/12+1/11" + settings);
    for (const char* name : {"k", "v"}) {
      const Tensor& pool = request.inputs.at(name).tensor;
      int64_t others = 0;
      for_each_row(pool.shape, [&](int64_t page, int64_t head, int64_t slot) {
        for (int64_t d = 0; d < pool.shape[3]; ++d) others += pool.at({page, head, slot, d}) != bait_value;
      });
      EXPECT_EQ(others, keys * pool.shape[1] * pool.shape[3]) << name << settings;
    }
  }
}

TEST(PackedStep, ListsOnlyTheContextWhereNewKeysComeApart) {
  const Request request = request_for("sdpa:page_size=4,seqs=3/11+2/2+1/6", {"packed", "page_lists", "new_keys"});
  EXPECT_EQ(row_of(request, "kv_indptr"), (std::vector<double>{0, 2, 2, 4}));
  EXPECT_EQ(row_of(request, "kv_last_page_len"), (std::vector<double>{4, 0, 1}));
  EXPECT_EQ(request.inputs.at("k_new").view().shape, (Shape{6, 2, 64}));
}

}  // namespace
}  // namespace attest
