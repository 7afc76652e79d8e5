#include "plan/move.h"

#include <cmath>

#include "model/case_id.h"
#include "model/convention.h"
#include "model/hash.h"
#include "model/impossible.h"
#include "model/primer.h"

namespace attest {
namespace {

// A move may make a case this large, and no larger.
constexpr double max_moved_elements = 1 << 26;
constexpr double max_moved_products = 0x1p34;
constexpr size_t max_tried_heads = 4;

double octaves_between(double a, double b) { return std::abs(std::log2(a / b)); }

// Values that were chosen for one type's range would overflow a narrower one.
bool keeps_its_values_in(const Case& c, DType type) {
  const bool is_rescaled = c.q_exp != 0 || c.k_exp != 0 || c.v_exp != 0 || c.grad_exp != 0;
  return !is_rescaled || largest_finite(type) > largest_finite(c.dtype) / 2;
}

bool has_grown_too_large(const Case& moved, const Case& c) {
  const auto elements = [](const Case& x) {
    return 1.0 * x.batch * (1.0 * x.q_heads * x.q_len + 1.0 * x.kv_heads * x.kv_len) * (x.head_dim + x.v_head_dim);
  };
  const auto products = [](const Case& x) { return 1.0 * x.batch * x.q_heads * x.q_len * x.kv_len * x.head_dim; };
  return elements(moved) > std::max(max_moved_elements, elements(c)) ||
         products(moved) > std::max(max_moved_products, products(c));
}

std::string refusal_of_call(const Case& c, Survey& survey) {
  std::string refusal = survey.refusal_of_carriers(c);
  if (refusal.empty()) refusal = survey.refusal_of_features(c);
  if (refusal.empty() && c.primed_by != Primer::none) refusal = refusal_of_call(primer_of(c), survey);
  return refusal;
}

/// Each list holds what the lane takes, the best first. That is the case's own value if it can be.
class Mover {
 public:
  Mover(const Case& c, const Condition& where, Survey& survey)
      : case_(c), where_(where), survey_(survey), luck_(hash_text(case_id(c))) {}

  std::optional<Case> move() {
    const std::vector<int64_t> all_pages = pages();
    const std::vector<HeadCounts> all_heads = heads();
    if (all_pages.empty() || all_heads.empty()) return std::nullopt;
    for (const DType type : types()) {
      if (std::optional<Case> moved = move_in(type, all_heads, all_pages.front())) return moved;
    }
    return std::nullopt;
  }

  /// To one of the few models, and the first page size that the lane takes.
  std::optional<Case> move_to_few() {
    const auto is_taken = [&](int64_t size) { return survey_.refusal_of_pages(size).empty(); };
    const int64_t* first_page = std::ranges::find_if(usual_pages, is_taken);
    const bool stays_unpaged = case_.page_size == 0 && is_taken(0);
    if (!stays_unpaged && first_page == std::end(usual_pages)) return std::nullopt;
    std::vector<Model> models(std::begin(few_models), std::end(few_models));
    std::ranges::rotate(models, models.begin() + luck_ % models.size());
    for (const Model& model : models) {
      const bool keeps_its_group = case_.group() == 1 || model.heads.q > model.heads.kv;
      if (!keeps_its_group || !keeps_its_values_in(case_, model.type)) continue;
      Alteration change = setting(model.type, model.sizes);
      change.merge(setting(model.heads));
      change["page_size"] = stays_unpaged ? 0.0 : static_cast<double>(*first_page);
      Case moved = altered(case_, change);
      const bool fits = !why_impossible(moved) && where_.holds({&moved}) && !has_grown_too_large(moved, case_);
      if (fits && survey_.unmet_supports(moved).empty() && refusal_of_call(moved, survey_).empty()) return moved;
    }
    return std::nullopt;
  }

  /// Why the lane refused a feature of the moved case, if it did.
  const std::string& obstacle() const { return obstacle_; }

 private:
  std::optional<Case> move_in(DType type, const std::vector<HeadCounts>& all_heads, int64_t page_size) {
    for (const HeadSizes size : sizes(type)) {
      for (const HeadCounts count : all_heads) {
        Alteration change = setting(type, size);
        change.merge(setting(count));
        change["page_size"] = static_cast<double>(page_size);
        Case moved = altered(case_, change);
        if (why_impossible(moved) || moved.page_size != page_size) return std::nullopt;
        if (moved.mask_dtype != type && !survey_.refusal_of_features(moved).empty()) moved.mask_dtype = type;
        obstacle_ = survey_.refusal_of_features(moved);
        if (!obstacle_.empty()) return std::nullopt;
        const bool fits =
            where_.holds({&moved}) && survey_.unmet_supports(moved).empty() && !has_grown_too_large(moved, case_);
        if (fits && (moved.primed_by == Primer::none || refusal_of_call(moved, survey_).empty())) return moved;
      }
    }
    return std::nullopt;
  }

  // If all went to the nearest value, the others would meet few triggers. So half of the cases go to any.
  template <class T, class Distance>
  void rank(std::vector<T>& values, Distance distance, uint64_t salt) const {
    std::ranges::stable_sort(values, {}, distance);
    const uint64_t luck = mix(luck_ ^ salt);
    if (luck % 2 == 0 && !values.empty()) std::ranges::rotate(values, values.begin() + luck / 2 % values.size());
  }

  std::vector<DType> types() {
    std::vector<DType> others;
    for (const DType type : usual_types) {
      // Few kernels are meant for float64, so it comes only where there is no other.
      const bool is_wanted = type != case_.dtype && (type != DType::f64 || others.empty());
      if (is_wanted && keeps_its_values_in(case_, type) && survey_.refusal_of(type).empty()) others.push_back(type);
    }
    rank(
        others,
        [&](DType type) { return std::abs(traits_of(type).fraction_bits - traits_of(case_.dtype).fraction_bits); }, 1);
    if (survey_.refusal_of(case_.dtype).empty()) others.insert(others.begin(), case_.dtype);
    return others;
  }

  std::vector<HeadSizes> sizes(DType type) {
    const HeadSizes own{case_.head_dim, case_.v_head_dim};
    const auto is_taken = [&](HeadSizes each) { return survey_.refusal_of(type, each).empty(); };
    // A size of 0 is what its case is about.
    if (own.qk == 0 || own.v == 0) return is_taken(own) ? std::vector{own} : std::vector<HeadSizes>();
    std::vector<HeadSizes> equal, unequal, all;
    for (const HeadSizes each : survey_.sizes_in(type)) (each.qk == each.v ? equal : unequal).push_back(each);
    rank(equal, [&](HeadSizes each) { return octaves_between(each.qk, own.qk); }, 2);
    if (is_taken(own)) all.push_back(own);
    if (own.qk != own.v) {
      if (!equal.empty() && is_taken({equal.front().qk, own.v})) all.push_back({equal.front().qk, own.v});
      all.insert(all.end(), unequal.begin(), unequal.end());
      if (is_taken({own.qk, own.qk})) all.push_back({own.qk, own.qk});
    }
    all.insert(all.end(), equal.begin(), equal.end());
    if (all.empty()) return unequal;
    return all;
  }

  std::vector<HeadCounts> heads() {
    const HeadCounts own{case_.q_heads, case_.kv_heads};
    const auto is_taken = [&](HeadCounts each) { return survey_.refusal_of(each).empty(); };
    if (is_taken(own)) return {own};
    if (own.q == 0) return {};
    std::vector<HeadCounts> all = {{own.q, own.q}};
    all.insert(all.end(), std::begin(usual_heads), std::end(usual_heads));
    std::erase_if(all, std::not_fn(is_taken));
    // Whether heads share keys matters most, then how many do.
    std::ranges::stable_sort(all, {}, [&](HeadCounts each) {
      return std::pair((each.q == each.kv) != (own.q == own.kv),
                       2 * octaves_between(1.0 * each.q / each.kv, case_.group()) + octaves_between(each.q, own.q));
    });
    all.resize(std::min(all.size(), max_tried_heads));
    return all;
  }

  std::vector<int64_t> pages() {
    const auto is_taken = [&](int64_t size) { return survey_.refusal_of_pages(size).empty(); };
    if (is_taken(case_.page_size)) return {case_.page_size};
    std::vector<int64_t> all;
    std::ranges::copy_if(usual_pages, std::back_inserter(all), is_taken);
    rank(all, [&](int64_t size) { return octaves_between(size, case_.page_size == 0 ? 16 : case_.page_size); }, 3);
    // A step's lengths are worth testing without pages too.
    if (all.empty() && case_.is_serving_step() && is_taken(0)) return {0};
    return all;
  }

  const Case& case_;
  const Condition& where_;
  Survey& survey_;
  uint64_t luck_;
  std::string obstacle_;
};

// Serving steps vary the models themselves. A size of 0, or a size of v's own, is what its case is about.
bool is_worth_no_kernel_of_its_own(const Case& c, Survey& survey) {
  if (!survey.compiles() || c.is_serving_step() || has_zero_size(c)) return false;
  return c.head_dim == c.v_head_dim || !survey.refusal_of_carriers(c).empty();
}

// The survey is of the case's own format.
Fit fit_within_format(const Case& c, const Condition& where, Survey& survey) {
  if (is_worth_no_kernel_of_its_own(c, survey)) {
    if (const std::optional<Case> moved = Mover(c, where, survey).move_to_few())
      return {*moved, {.is_moved = *moved != c}};
  }
  const std::string unmet = survey.unmet_supports(c), carriers = survey.refusal_of_carriers(c);
  // A probe shows a feature in one form only, so a case whose feature it refused is still called.
  if (unmet.empty() && carriers.empty()) return {c, {.outside = refusal_of_call(c, survey)}};
  const auto may_be_met = [&](const Condition& each) { return may_hold_after_a_move(each, {&c}); };
  Mover mover(c, where, survey);
  if (std::ranges::all_of(survey.supports(), may_be_met)) {
    if (const std::optional<Case> moved = mover.move()) return {*moved, {.is_moved = true}};
  }
  // What no move could mend is the truer reason.
  std::string reason = mover.obstacle().empty() ? unmet : mover.obstacle();
  if (reason.empty() && survey.refusal_of_pages(c.page_size).empty()) reason = survey.refusal_of_features(c);
  return {c, {.is_called = false, .outside = reason.empty() ? carriers : reason}};
}

// The quantised formats that the lane takes. Scales that differ test the most, and codes of the case's own kind next.
std::vector<Format> formats_for(const Case& c, Survey& survey) {
  std::vector<Format> formats = usual_formats();
  std::erase_if(formats, [&](Format each) { return survey.in_format(each) == nullptr; });
  if (!formats.empty()) std::ranges::rotate(formats, formats.begin() + hash_text(case_id(c)) % formats.size());
  std::ranges::stable_sort(formats, {}, [&](Format each) {
    return std::tuple(each.descale, c.is_quantised() && each.with_q != c.q_quant, each.kv != c.kv_quant);
  });
  return formats;
}

// For a kernel that takes v only as a part of k, or gives only codes.
std::optional<Case> in_the_form_of(const Case& base, const Case& c) {
  Alteration change;
  if (base.pool == Pool::latent) {
    change["page_size"] = static_cast<double>(c.page_size > 0 ? c.page_size : base.page_size);
    change["pool"] = static_cast<double>(Pool::latent);
  }
  if (base.out_quant) change["out_quant"] = 1.0;
  if (change.empty() || !c.is_serving_step()) return std::nullopt;
  const Case formed = altered(c, change);
  return formed == c || why_impossible(formed) ? std::nullopt : std::optional(formed);
}

}  // namespace

Fit fit_to_domain(const Case& c, const Condition& where, Survey& survey) {
  if (!survey.finds_a_base()) return {c};
  if (const std::optional<Case> formed = in_the_form_of(survey.base(), c); formed && where.holds({&*formed})) {
    const Fit fit = fit_to_domain(*formed, where, survey);
    return fit.assignment.is_called ? Fit{fit.c, {.is_moved = true, .outside = fit.assignment.outside}}
                                    : Fit{c, fit.assignment};
  }
  if (Survey* own = survey.in_format(format_of(c))) return fit_within_format(c, where, *own);
  std::string obstacle;
  for (const Format format : formats_for(c, survey)) {
    const Case moved = altered(c, setting(format));
    const std::optional<Impossibility> impossible = why_impossible(moved);
    if (impossible && !c.is_quantised() && obstacle.empty())
      obstacle = "the lane takes only codes, and " + impossible->reason;
    if (format_of(moved) != format || impossible || !where.holds({&moved})) continue;
    const Fit fit = fit_within_format(moved, where, *survey.in_format(format));
    if (fit.assignment.outside.empty()) return {fit.c, {.is_moved = true}};
    obstacle = fit.assignment.outside;
  }
  return {c, {.is_called = false, .outside = obstacle.empty() ? survey.refusal_of(format_of(c)) : obstacle}};
}

}  // namespace attest
