// The one declaration of each case parameter.
#include "model/parameter.h"

namespace attest {
namespace {

constexpr double max_size = 0x1p32;

class Row {
 public:
  template <class T>
  Row(const char* name, T Case::* field, const char* meaning) : parameter_{name, meaning} {
    using Kind = Parameter::Kind;
    if constexpr (std::is_same_v<T, std::string>) {
      parameter_.kind = Kind::text;
      parameter_.get = [field](const Case& c) { return c.*field; };
      parameter_.set = [field](Case& c, const Value& value) { c.*field = std::get<T>(value); };
    } else {
      using Number = std::conditional_t<std::is_enum_v<T>, int, T>;
      parameter_.get = [field](const Case& c) { return static_cast<double>(static_cast<Number>(c.*field)); };
      parameter_.set = [field](Case& c, const Value& value) {
        c.*field = static_cast<T>(static_cast<Number>(std::get<double>(value)));
      };
      parameter_.kind = std::is_enum_v<T>           ? Kind::choice
                        : std::is_same_v<T, bool>   ? Kind::boolean
                        : std::is_same_v<T, double> ? Kind::real
                                                    : Kind::integer;
      if constexpr (std::is_enum_v<T>) parameter_.choices = names_of<T>();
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
    parameter_.default_in = [value](const Case& c) { return static_cast<double>(std::invoke(value, c)); };
    return *this;
  }

  Row& also_spelled(TextMap spellings) {
    parameter_.spellings = std::move(spellings);
    return *this;
  }

  Row& floating_types() {
    parameter_.choices.resize(4);
    return also_spelled({{"float64", "f64"},
                         {"fp64", "f64"},
                         {"double", "f64"},
                         {"float32", "f32"},
                         {"fp32", "f32"},
                         {"float", "f32"},
                         {"single", "f32"},
                         {"float16", "f16"},
                         {"fp16", "f16"},
                         {"half", "f16"},
                         {"bfloat16", "bf16"}});
  }

  operator Parameter() const { return parameter_; }

 private:
  Parameter parameter_;
};

std::vector<Parameter> make_table() {
  return {
      Row("op", &Case::op, "The operation."),
      Row("batch", &Case::batch, "Batch size."),
      Row("q_heads", &Case::q_heads, "Query heads."),
      Row("kv_heads", &Case::kv_heads, "Key and value heads. It divides `q_heads`.")
          .defaults_to("q_heads", &Case::q_heads),
      Row("q_len", &Case::q_len, "Queries per sequence."),
      Row("kv_len", &Case::kv_len, "Keys per sequence."),
      Row("head_dim", &Case::head_dim, "Size of a query or key."),
      Row("v_head_dim", &Case::v_head_dim, "Size of a value.").defaults_to("head_dim", &Case::head_dim),
      Row("dtype", &Case::dtype, "Type of q, k, v and the outputs.").floating_types(),
      Row("causal", &Case::causal,
          "Which corner of the scores the causal diagonal starts from. `top_left` is torch's `is_causal`.")
          .also_spelled(
              {{"true", "top_left"}, {"false", "none"}, {"upper_left", "top_left"}, {"lower_right", "bottom_right"}}),
      Row("mask", &Case::mask, "An explicit mask: true entries attend, float entries are added to the scores.")
          .also_spelled({{"false", "none"}, {"boolean", "bool"}, {"additive", "float"}}),
      Row("scale", &Case::scale, "Factor on q·k. Zero and negative values are values like any other.")
          .range(-1e30, 1e30)
          .defaults_to("1/√head_dim", &Case::default_scale),
      Row("inputs", &Case::inputs, "The pattern of values in q, k and v."),
      Row("seed", &Case::seed, "Seed of all random values.").range(0, 0x1p53 - 1),
  };
}

}  // namespace

const std::vector<Parameter>& parameters() {
  static const std::vector<Parameter> table = make_table();
  return table;
}

}  // namespace attest
