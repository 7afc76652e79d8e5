// The one declaration of each case parameter.
#include <numeric>

#include "model/parameter.h"
#include "model/quantisation.h"

namespace attest {
namespace {

constexpr double max_size = 0x1p32;

template <class T>
double as_number(T value) {
  return static_cast<double>(static_cast<std::conditional_t<std::is_enum_v<T>, int, T>>(value));
}

struct Scope {
  const char* text;
  bool (*holds)(const Case&);
};

class Row {
 public:
  template <class T>
  Row(const char* name, T Case::* field, const char* meaning) : parameter_{name, meaning} {
    using Kind = Parameter::Kind;
    if constexpr (std::is_same_v<T, std::string>) {
      parameter_.kind = Kind::text;
      parameter_.get = [field](const Case& c) { return c.*field; };
      parameter_.set = [field](Case& c, const Value& value) { c.*field = std::get<T>(value); };
    } else if constexpr (std::is_same_v<T, Sequences>) {
      parameter_.kind = Kind::text;
      parameter_.get = [field](const Case& c) { return (c.*field).text(); };
      parameter_.set = [field](Case& c, const Value& value) { c.*field = T::parse(std::get<std::string>(value)); };
      parameter_.canonical = [](std::string_view text, const Location& where) { return T::parse(text, where).text(); };
    } else {
      using Number = std::conditional_t<std::is_enum_v<T>, int, T>;
      parameter_.get = [field](const Case& c) { return as_number(c.*field); };
      parameter_.set = [field](Case& c, const Value& value) {
        c.*field = static_cast<T>(static_cast<Number>(std::get<double>(value)));
      };
      parameter_.kind = std::is_enum_v<T>           ? Kind::choice
                        : std::is_same_v<T, bool>   ? Kind::boolean
                        : std::is_same_v<T, double> ? Kind::real
                                                    : Kind::integer;
      if constexpr (std::is_enum_v<T>) parameter_.choices = names_of<T>();
      if constexpr (std::is_same_v<T, DType>) keep_to_floating_types();
    }
    parameter_.max = max_size;
    parameter_.default_in = [fixed = parameter_.get(Case{})](const Case&) { return fixed; };
    parameter_.default_text = parameter_.print(parameter_.get(Case{}));
  }

  Row& range(double min, double max) {
    parameter_.min = min;
    parameter_.max = max;
    return *this;
  }

  template <class Function>
  Row& defaults_to(const char* text, Function value) {
    parameter_.default_text = text;
    parameter_.default_in = [value](const Case& c) { return as_number(std::invoke(value, c)); };
    return *this;
  }

  Row& is_a(Parameter::Role role) {
    parameter_.role = role;
    return *this;
  }

  Row& is_data() {
    parameter_.is_data = true;
    return *this;
  }

  Row& taken_with(const char* worker_feature) {
    parameter_.worker_feature = worker_feature;
    return *this;
  }

  Row& needs(const Scope& scope) {
    parameter_.needs = scope.text;
    parameter_.applies = scope.holds;
    return *this;
  }

  Row& read_by(std::string (*canonical)(std::string_view, const Location&)) {
    parameter_.canonical = canonical;
    return *this;
  }

  Row& also_spelled(TextMap spellings) {
    parameter_.spellings = std::move(spellings);
    return *this;
  }

  operator Parameter() const { return parameter_; }

 private:
  void keep_to_floating_types() {
    parameter_.spellings = {{"fp64", "f64"},   {"double", "f64"}, {"fp32", "f32"}, {"float", "f32"},
                            {"single", "f32"}, {"fp16", "f16"},   {"half", "f16"}};
    parameter_.choices.clear();
    for (const DTypeTraits& type : dtype_table) {
      if (!type.is_a_dtype_of_cases()) continue;
      parameter_.choices.emplace_back(type.name);
      parameter_.spellings.emplace(type.torch_name, type.name);
    }
  }

  Parameter parameter_;
};

// A list of positive lengths joined by '+'.
std::string canonical_steps(std::string_view text, const Location& where) {
  Strings steps = split(text, '+');
  for (std::string& step : steps) {
    const auto length = parse_integer(step, 1, static_cast<int64_t>(max_size));
    if (!length) throw InputError(where, "steps must be token counts joined by '+', such as 3+1+1");
    step = std::to_string(*length);
  }
  return joined(steps, "+");
}

int64_t default_q_len(const Case& c) {
  if (c.is_serving_step()) return c.seqs.longest().queries;
  const auto steps = c.step_lengths();
  return c.steps.empty() ? Case().q_len : std::reduce(steps.begin(), steps.end());
}

int64_t default_kv_len(const Case& c) {
  if (c.is_serving_step()) return c.seqs.longest().keys;
  return c.has_cache() ? c.start_pos + c.q_len : Case().kv_len;
}

// It follows from the others, so it is in no id.
Parameter derived_row(const char* name, const char* meaning, bool (*holds)(const Case&)) {
  const auto get = [holds](const Case& c) { return Value(as_number(holds(c))); };
  return {.name = name,
          .meaning = meaning,
          .is_data = true,
          .kind = Parameter::Kind::boolean,
          .get = get,
          .set = [](Case&, const Value&) {},
          .default_in = get,
          .default_text = "follows from the others",
          .applies = [](const Case&) { return false; },
          .needs = "a condition, and cannot be set"};
}

bool has_excess_queries(const Case& c) {
  return std::ranges::any_of(c.seqs.all(), [](Lengths lengths) { return lengths.queries > lengths.keys; });
}

std::vector<Parameter> make_table() {
  using enum Parameter::Role;
  const Scope plain = {"op: sdpa", [](const Case& c) { return !c.has_cache(); }};
  const Scope cached = {"op: sdpa_with_kv_cache", [](const Case& c) { return c.has_cache(); }};
  const Scope no_step = {"a case without seqs", [](const Case& c) { return !c.is_serving_step(); }};
  const Scope dense = {"op: sdpa, without seqs", [](const Case& c) { return !c.has_cache() && !c.is_serving_step(); }};
  const Scope step = {"seqs", [](const Case& c) { return c.is_serving_step(); }};
  const Scope paged_step = {"seqs and page_size", [](const Case& c) { return c.is_serving_step() && c.page_size > 0; }};
  const Scope masked = {"a mask", [](const Case& c) { return c.mask != Mask::none; }};
  const Scope additive = {"mask: float", [](const Case& c) { return c.mask == Mask::additive; }};
  const Scope backward = {"backward", [](const Case& c) { return c.backward; }};
  const Scope special = {"special", [](const Case& c) { return c.special != Special::none; }};
  const TextMap none_if_false = {{"false", "none"}};
  return {
      Row("op", &Case::op, "The operation.").is_a(feature),
      Row("seqs", &Case::seqs, "A serving step: the queries and keys of each sequence, such as `5/77+3x1/300`.")
          .is_data()
          .taken_with("varlen")
          .needs(plain),
      Row("batch", &Case::batch, "Batch size.")
          .is_data()
          .defaults_to("1, or the number of seqs", [](const Case& c) { return std::max<int64_t>(c.seqs.size(), 1); })
          .needs(no_step),
      Row("q_heads", &Case::q_heads, "Query heads.").is_a(carrier),
      Row("kv_heads", &Case::kv_heads, "Key and value heads. It divides `q_heads`.")
          .is_a(carrier)
          .defaults_to("q_heads", &Case::q_heads),
      Row("steps", &Case::steps, "A replay that carries the cache through calls of so many tokens, such as `3+1+1`.")
          .is_data()
          .read_by(canonical_steps)
          .needs(cached),
      Row("q_len", &Case::q_len, "Queries per sequence.")
          .is_data()
          .defaults_to("16, the sum of steps, or the most in seqs", default_q_len)
          .needs(no_step),
      Row("cache_len", &Case::cache_len, "Rows of each cache.").is_data().needs(cached),
      Row("start_pos", &Case::start_pos, "Tokens already in the cache.").is_data().needs(cached),
      Row("kv_len", &Case::kv_len, "Keys per sequence.")
          .is_data()
          .defaults_to("16; with a cache, start_pos + q_len; or the most in seqs", default_kv_len)
          .needs(dense),
      Row("head_dim", &Case::head_dim, "Size of a query or key.").is_a(carrier),
      Row("v_head_dim", &Case::v_head_dim, "Size of a value.").is_a(carrier).defaults_to("head_dim", &Case::head_dim),
      Row("dtype", &Case::dtype, "Type of the outputs, and of q, k and v unless they are quantised.").is_a(carrier),
      Row("kv_quant", &Case::kv_quant, "k and v are codes of this format, with scales beside them.")
          .is_a(carrier)
          .taken_with("descale")
          .also_spelled({{"false", "none"},
                         {"fp8", "e4m3"},
                         {"fp8_e4m3", "e4m3"},
                         {"fp8_e5m2", "e5m2"},
                         {"e4m3fn", "e4m3"},
                         {"float8_e4m3fn", "e4m3"},
                         {"float8_e5m2", "e5m2"},
                         {"float8_e4m3fnuz", "e4m3fnuz"},
                         {"float8_e5m2fnuz", "e5m2fnuz"},
                         {"i8", "int8"}})
          .needs(plain),
      Row("q_quant", &Case::q_quant, "q is quantised like k and v.")
          .is_a(carrier)
          .taken_with("q_descale")
          .needs({"kv_quant: e4m3 or e4m3fnuz", [](const Case& c) { return can_quantise_q(c.kv_quant); }}),
      Row("descale", &Case::descale,
          "What has a scale of its own: each KV head of each sequence, each KV head, each tensor, or each KV head of "
          "each token.")
          .is_a(carrier)
          .needs({"a kv_quant of 8-bit floats or int8",
                  [](const Case& c) { return c.is_quantised() && !has_block_scales(c.kv_quant); }}),
      Row("out_quant", &Case::out_quant, "The output is e4m3 codes, under one scale that the call gives.")
          .is_a(feature)
          .taken_with("output_scale")
          .needs(step),
      Row("code_range", &Case::code_range, "The codes reach up to the largest, or lie around the subnormals.")
          .is_data()
          .needs({"kv_quant", [](const Case& c) { return c.is_quantised(); }}),
      Row("causal", &Case::causal,
          "Which corner of the scores the causal diagonal starts from. `top_left` is torch's `is_causal`.")
          .is_a(feature)
          .also_spelled(
              {{"true", "top_left"}, {"false", "none"}, {"upper_left", "top_left"}, {"lower_right", "bottom_right"}})
          .defaults_to("none; with a cache, bottom_right",
                       [](const Case& c) { return c.has_cache() ? Causal::bottom_right : Causal::none; })
          .needs(plain),
      Row("scale", &Case::scale, "Factor on q·k. Zero and negative values are values like any other.")
          .is_data()
          .range(-1e30, 1e30)
          .defaults_to("1/√head_dim", &Case::default_scale),

      Row("mask", &Case::mask, "An explicit mask: true entries attend, float entries are added to the scores.")
          .is_a(feature)
          .also_spelled({{"false", "none"}, {"boolean", "bool"}, {"additive", "float"}})
          .needs(plain),
      Row("mask_shape", &Case::mask_shape, "The mask's dimensions; 1 is one that is broadcast.").needs(masked),
      Row("mask_pattern", &Case::mask_pattern, "Which keys the mask hides.").is_data().needs(masked),
      Row("mask_bias", &Case::mask_bias, "The entries of visible keys.").is_data().needs(additive),
      Row("mask_fill", &Case::mask_fill, "The entry of a hidden key. `min` is the type's most negative finite value.")
          .is_data()
          .also_spelled({{"_.inf", "-inf"}, {"_10000", "-1e4"}, {"_1e+4", "-1e4"}, {"_1e+9", "-1e9"}})
          .needs(additive),
      Row("mask_dtype", &Case::mask_dtype, "Type of a float mask.")
          .is_a(carrier)
          .defaults_to("dtype", &Case::dtype)
          .needs(additive),

      Row("dropout", &Case::dropout, "Share of the weights that are dropped.")
          .is_a(feature)
          .taken_with("dropout")
          .range(0, 0.99)
          .needs(plain),
      Row("window_left", &Case::window_left, "Keys visible before the diagonal; -1 for all.")
          .is_a(feature)
          .range(-1, max_size),
      Row("window_right", &Case::window_right, "Keys visible after the diagonal; -1 for all.")
          .is_a(feature)
          .range(-1, max_size)
          .needs({"causal: none", [](const Case& c) { return c.causal == Causal::none; }}),
      Row("softcap", &Case::softcap, "Scaled scores s become softcap·tanh(s/softcap), before any mask; 0 for none.")
          .is_a(feature)
          .taken_with("softcap")
          .range(0, 1e6),
      Row("alibi", &Case::alibi, "Takes a slope per head times the distance from the diagonal off each score.")
          .is_a(feature)
          .taken_with("alibi"),
      Row("sinks", &Case::sinks, "Adds a logit per head to the softmax's denominator.")
          .is_a(feature)
          .taken_with("sinks"),
      Row("sparse_block", &Case::sparse_block,
          "Each query sees only the blocks of so many keys that a list names for its KV head; 0 for no lists.")
          .is_a(feature)
          .taken_with("block_lists")
          .range(0, 1 << 20)
          .needs({"op: sdpa and no mask", [](const Case& c) { return !c.has_cache() && c.mask == Mask::none; }}),
      Row("varlen", &Case::varlen, "Each sequence has lengths of its own, up to `q_len` and `kv_len`.")
          .is_a(feature)
          .taken_with("varlen")
          .defaults_to("false; with seqs, true", &Case::is_serving_step)
          .needs(dense),
      Row("page_size", &Case::page_size, "k and v lie in shuffled pages of so many tokens; 0 for none.")
          .is_a(carrier)
          .taken_with("paged")
          .range(0, 1 << 20)
          .needs(plain),
      Row("lse", &Case::lse, "Also checks each row's log-sum-exp.").is_a(feature).taken_with("lse").needs(plain),

      Row("shared_prefix", &Case::shared_prefix,
          "All sequences start with so many equal tokens, and share their pages.")
          .is_data()
          .needs(step),
      Row("unused", &Case::unused, "What memory holds that belongs to no sequence.")
          .is_data()
          .also_spelled({{".nan", "nan"}})
          .needs(step),
      Row("spare_rows", &Case::spare_rows, "Packed tensors have so many rows after their last sequence.")
          .is_data()
          .range(0, 1 << 16)
          .needs(step),
      Row("loose_maxima", &Case::loose_maxima, "`max_seqlen_q` and `max_seqlen_k` are only upper bounds.")
          .is_data()
          .needs(step),
      Row("pool", &Case::pool, "How the pools of k and v lie in memory.").needs(paged_step),
      Row("page_ids", &Case::page_ids, "Where the pages lie in a pool that is otherwise untouched.")
          .is_data()
          .taken_with("holes")
          .needs(paged_step),
      Row("spare_columns", &Case::spare_columns, "The block table is so much wider than any sequence needs.")
          .is_data()
          .range(0, 1 << 16)
          .needs(paged_step),
      Row("freed_pages", &Case::freed_pages, "Pages behind the window were given back.")
          .is_data()
          .needs({"seqs, page_size and window_left",
                  [](const Case& c) { return c.is_serving_step() && c.page_size > 0 && c.window_left >= 0; }}),
      Row("cuda_graph", &Case::cuda_graph,
          "The call is the replay of a CUDA graph. A priming call of the same sizes is the one that is captured.")
          .is_data()
          .taken_with("cuda_graph")
          .needs(step),

      Row("backward", &Case::backward, "Also checks gradients.").is_a(feature).taken_with("backward").needs(plain),
      Row("grads", &Case::grads, "Which of q, k and v need gradients.").needs(backward),
      Row("mask_grad", &Case::mask_grad, "The mask needs a gradient too.")
          .is_a(feature)
          .needs({"backward and mask: float", [](const Case& c) { return c.backward && c.mask == Mask::additive; }}),
      Row("grad_out", &Case::grad_out, "The values of the output's gradient.").is_data().needs(backward),

      Row("inputs", &Case::inputs, "The pattern of values in q, k and v.").is_data(),
      Row("q_exp", &Case::q_exp, "q is multiplied by 2 to this power.").is_data().range(-200, 200),
      Row("k_exp", &Case::k_exp, "The same for k.").is_data().range(-200, 200),
      Row("v_exp", &Case::v_exp, "The same for v.").is_data().range(-200, 200),
      Row("grad_exp", &Case::grad_exp, "The same for the output's gradient.")
          .is_data()
          .range(-200, 200)
          .needs(backward),
      Row("special", &Case::special, "One non-finite value, in the first head.")
          .is_a(edge)
          .is_data()
          .also_spelled({{"false", "none"}, {".nan", "nan"}, {".inf", "inf"}, {"+inf", "inf"}, {"_.inf", "-inf"}}),
      Row("special_in", &Case::special_in, "The input that holds it.").is_data().needs(special),
      Row("special_at", &Case::special_at, "Its row and column.").is_data().needs(special),
      Row("seed", &Case::seed, "Seed of all random values.").is_data().range(0, 0x1p53 - 1),

      Row("rank", &Case::rank, "Dimensions of q, k and v. 3 has no batch, and 5 splits it in two.")
          .is_a(feature)
          .taken_with("any_rank")
          .range(3, 5)
          .needs(plain),
      Row("q_layout", &Case::q_layout, "How q lies in memory."),
      Row("k_layout", &Case::k_layout, "The same for k and its cache."),
      Row("v_layout", &Case::v_layout, "The same for v and its cache."),
      Row("mask_layout", &Case::mask_layout, "The same for the mask.").needs(masked),
      Row("grad_layout", &Case::grad_layout, "The same for the output's gradient.").needs(backward),
      Row("out_layout", &Case::out_layout, "The same for outputs, where the caller allocates them."),
      Row("mask_expanded", &Case::mask_expanded, "The mask's broadcast dimensions have their full size, and stride 0.")
          .needs(masked),
      Row("q_alias", &Case::q_alias, "Which elements of q share memory, and so have equal values.")
          .also_spelled(none_if_false)
          .needs(plain),
      Row("k_alias", &Case::k_alias, "The same for k.").also_spelled(none_if_false).needs(plain),
      Row("v_alias", &Case::v_alias, "The same for v.")
          .also_spelled(none_if_false)
          .needs({"op: sdpa and no dropout", [](const Case& c) { return !c.has_cache() && c.dropout == 0; }}),
      Row("grad_alias", &Case::grad_alias, "The same for the output's gradient.")
          .also_spelled(none_if_false)
          .needs(backward),
      Row("guard_pages", &Case::guard_pages, "On which side of each tensor lies memory that faults when it is read.")
          .is_data()
          .taken_with("guard_pages")
          .also_spelled({{"false", "none"}, {"true", "after"}}),

      Row("repeats", &Case::repeats, "Equal calls, each judged, to expose races.").is_data().range(1, 10000),
      Row("primed_by", &Case::primed_by, "A call that differs in this one property comes first, to expose stale plans.")
          .also_spelled(none_if_false)
          .needs(plain),
      Row("checked_rows", &Case::checked_rows,
          "Checks about so many rows, of a few heads; 0 for all. Backward checks every row of those heads.")
          .is_data(),
      Row("invalid", &Case::invalid, "Breaks the call in this way. The kernel must refuse it.")
          .is_a(edge)
          .also_spelled(none_if_false),
      derived_row("ordinary",
                  "For conditions: no size or scale of 0, no float64, no `steps` or `primed_by`, and the default "
                  "values in every tensor.",
                  [](const Case& c) { return c.is_ordinary(); }),
      derived_row("custom_scale", "For conditions: `scale` is not its default.",
                  [](const Case& c) { return c.scale != c.default_scale(); }),
      derived_row("excess_queries", "For conditions: one of `seqs` has more queries than keys.", has_excess_queries),
  };
}

}  // namespace

const std::vector<Parameter>& parameters() {
  static const std::vector<Parameter> table = make_table();
  return table;
}

}  // namespace attest
