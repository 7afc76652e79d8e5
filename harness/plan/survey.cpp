#include "plan/survey.h"

#include <utility>

#include "base/format.h"
#include "model/case_id.h"
#include "model/impossible.h"
#include "plan/postures.h"

namespace attest {
namespace {

constexpr int max_faults_in_search = 8;
constexpr int64_t many_heads = 16;

// A kernel is built for a feature, and then takes any amount of it.
bool is_an_amount(const Parameter& parameter) { return parameter.kind == Parameter::Kind::real || parameter.min < 0; }

bool is_probed(const Parameter& parameter) {
  if (parameter.name == "scale" || parameter.name == "mask_dtype") return true;
  if (contains({"op", "primed_by", "pool"}, parameter.name)) return false;
  return !parameter.is_data &&
         (parameter.role == Parameter::Role::feature || parameter.role == Parameter::Role::trigger);
}

// The base with that value, and with as little else of the case as the value needs to have an effect.
Case probe_of_setting(const Case& base, const Parameter& parameter, const Value& value, const Case& c) {
  Alteration change = {{parameter.name, value}};
  if (parameter.name == "rank" && c.rank == 3) change["batch"] = 1.0;
  // Many kernels have these only beside one kind of causal mask.
  if (contains({"window_left", "window_right", "varlen", "alibi", "sparse_block"}, parameter.name))
    change["causal"] = static_cast<double>(c.causal);
  for (const Strings& needed : {Strings(), {"mask"}, {"backward"}, {"mask", "backward"}}) {
    Alteration wider = change;
    for (const std::string& name : needed) wider.emplace(name, parameters()[*find_parameter(name)].get(c));
    if (parameter.name == "grads" && c.grads == Grads::none) wider.insert({{"mask_grad", 1.0}});
    const Case probe = altered(base, wider);
    if (parameter.get(probe) == value && !why_impossible(probe)) return probe;
  }
  return base;
}

bool lists(const Term& term, const std::string& parameter) {
  if (term.kind == Term::Kind::logical_and)
    return std::ranges::any_of(term.operands, [&](const Term& each) { return lists(each, parameter); });
  return (term.kind == Term::Kind::equal || term.kind == Term::Kind::in) &&
         term.operands[0].kind == Term::Kind::parameter && names_in(term) == Strings{parameter};
}

}  // namespace

const Reception& Survey::receive(const Case& probe) {
  const std::string id = case_id(probe);
  if (!receptions_.contains(id)) {
    const std::string unmet = unmet_supports(probe);
    receptions_[id] = unmet.empty() ? ask_(probe) : Reception{Reaction::refused, unmet};
    if (receptions_[id].reaction == Reaction::answered) fallbacks_seen_.insert(receptions_[id].fell_back);
  }
  return receptions_[id];
}

Survey* Survey::of_own_kernel() {
  if (!of_own_kernel_ && fallbacks_seen_.size() == 2) {
    const auto ask = [this](const Case& probe) {
      return receive(probe).fell_back ? Reception{Reaction::refused, "it falls back"} : receive(probe);
    };
    of_own_kernel_ = std::make_unique<Survey>(ask, supports_, compiles_);
  }
  return of_own_kernel_.get();
}

std::string Survey::unmet_supports(const Case& c) const {
  const auto unmet = std::ranges::find_if(supports_, [&](const Condition& each) { return !each.holds({&c}); });
  return unmet == supports_.end() ? "" : "the lane supports only " + unmet->text();
}

// As in `head_dim in [64, 128]`. The lane has then promised those values, so an error there is an error.
bool Survey::is_listed(const std::string& parameter) const {
  return std::ranges::any_of(supports_, [&](const Condition& each) { return lists(each.root(), parameter); });
}

bool Survey::finds_a_base() {
  if (std::exchange(has_searched_, true)) return base_.has_value();
  if (!searches(unquantised_candidates()) && faults_ < max_faults_in_search) searches(quantised_candidates());
  return base_.has_value();
}

bool Survey::searches(const std::vector<Case>& candidates) {
  for (const Case& candidate : candidates) {
    const Reaction reaction = receive(candidate).reaction;
    if (reaction == Reaction::answered) base_ = candidate;
    if (reaction == Reaction::fault) ++faults_;
    if (base_ || faults_ == max_faults_in_search) break;
  }
  return base_.has_value();
}

Survey* Survey::in_format(Format format) {
  if (format == format_of(*base_)) {
    domain_.note(format_trait(format), true);
    return this;
  }
  const auto [known, is_new] = formats_.try_emplace(format);
  if (!is_new) return known->second.get();
  const std::vector<Case> candidates = candidates_near(*base_, format);
  auto survey = std::make_unique<Survey>([this](const Case& probe) { return receive(probe); }, supports_, compiles_);
  survey->has_searched_ = true;
  // A crash is no refusal: the format's cases must then run, and show it.
  if (!survey->searches(candidates) && survey->faults_ > 0) {
    survey->base_ =
        *std::ranges::find_if(candidates, [&](const Case& c) { return receive(c).reaction == Reaction::fault; });
  }
  domain_.note(format_trait(format), survey->base_.has_value());
  if (survey->base_) known->second = std::move(survey);
  return known->second.get();
}

std::string Survey::refusal_of(Format format) {
  const std::vector<Case> candidates = candidates_near(*base_, format);
  if (candidates.empty()) return "the lane takes no cache of " + name_of(format.kv);
  const Reception& first = receive(candidates.front());
  if (first.reaction == Reaction::refused) return first.words;
  return formatted("outside the lane's domain by its kv_quant: {}", first.words);
}

std::string Survey::refusal_in(const Case& probe, const Trait& trait, bool is_declared) {
  if (why_impossible(probe)) return "";
  const auto& [reaction, words, fell_back] = receive(probe);
  const bool is_refused = reaction == Reaction::refused || (reaction == Reaction::raised && !is_declared);
  if (reaction != Reaction::excused) domain_.note(trait, !is_refused);
  if (!is_refused) return "";
  return reaction == Reaction::refused ? words
                                       : formatted("outside the lane's domain by its {}: {}", trait.axis, words);
}

const std::optional<Case>& Survey::base_in(DType type) {
  if (bases_.contains(type)) return bases_[type];
  std::vector<HeadSizes> all_sizes = {{base_->head_dim, base_->v_head_dim}};
  all_sizes.insert(all_sizes.end(), std::begin(usual_sizes), std::end(usual_sizes));
  std::optional<Case>& found = bases_[type];
  for (const HeadSizes sizes : all_sizes) {
    const Case probe = altered(*base_, setting(type, sizes));
    const Reaction reaction = receive(probe).reaction;
    if (reaction == Reaction::answered) return found = probe;
    const bool is_refused = reaction == Reaction::refused || (reaction == Reaction::raised && !is_listed("dtype"));
    if (!found && !is_refused) found = probe;
  }
  return found;
}

std::string Survey::refusal_of(DType type) {
  const Case probe = base_in(type).value_or(altered(*base_, {{"dtype", static_cast<double>(type)}}));
  return refusal_in(probe, type_trait(type), base_in(type).has_value());
}

std::string Survey::refusal_of(DType type, HeadSizes sizes) {
  const Trait trait = size_trait(type, sizes.qk, sizes.v);
  const auto [known, is_new] = refusals_.try_emplace(trait.axis + " " + trait.value);
  if (!is_new) return known->second;
  known->second = refusal_of(type);
  if (!known->second.empty()) return known->second;
  const Case probe = altered(*base_, setting(type, sizes));
  const bool is_declared = probe == base_in(type) || is_listed(sizes.qk == sizes.v ? "head_dim" : "v_head_dim");
  known->second = refusal_in(probe, trait, is_declared);
  return known->second;
}

std::string Survey::refusal_of(HeadCounts heads) {
  const Trait trait = heads_trait(heads.q, heads.kv);
  const auto [known, is_new] = refusals_.try_emplace(trait.axis + " " + trait.value);
  if (!is_new) return known->second;
  const Case probe = altered(*base_, setting(heads));
  // With many heads, the base is large. A single token may do instead.
  const Case small = altered(probe, {{"batch", 1.0}, {"q_len", 1.0}, {"kv_len", 1.0}});
  const bool is_small_enough = heads.q > many_heads && receive(small).reaction == Reaction::answered;
  known->second = refusal_in(is_small_enough ? small : probe, trait, is_listed("q_heads") && is_listed("kv_heads"));
  return known->second;
}

std::string Survey::refusal_of_pages(int64_t page_size) {
  const Trait trait = page_trait(page_size);
  const auto [known, is_new] = refusals_.try_emplace(trait.axis + " " + trait.value);
  if (is_new)
    known->second =
        refusal_in(altered(*base_, {{"page_size", static_cast<double>(page_size)}}), trait, is_listed("page_size"));
  return known->second;
}

std::string Survey::refusal_of_carriers(const Case& c) {
  std::string refusal = refusal_of_pages(c.page_size);
  if (refusal.empty()) refusal = refusal_of(c.dtype, {c.head_dim, c.v_head_dim});
  if (refusal.empty()) refusal = refusal_of(HeadCounts{c.q_heads, c.kv_heads});
  return refusal;
}

std::string Survey::refusal_of_setting(const Parameter& parameter, const Case& c) {
  // A layout is seldom a matter of type, and there are many.
  const bool is_by_type = parameter.role != Parameter::Role::trigger;
  const Case& base = is_by_type && base_in(c.dtype) ? *base_in(c.dtype) : *base_;
  const bool is_amount = is_an_amount(parameter) && parameter.is_set_in(c);
  Value value = parameter.is_set_in(c) ? parameter.get(c) : parameter.default_in(base);
  if (is_amount) value = parameter.kind == Parameter::Kind::real ? 0.25 : 4.0;
  const bool is_of_another_type = parameter.name == "mask_dtype" && base.dtype != c.dtype;
  if (parameter.name == "sparse_block" && value == parameter.get(base) && base.sparse_block > 0)
    domain_.note({parameter.name, parameter.print(value)}, true);
  if (value == parameter.get(base) || is_of_another_type) return "";
  const Trait trait{parameter.name, is_amount ? "true" : parameter.print(value)};
  const auto [known, is_new] = refusals_.try_emplace(
      formatted("{} {} {} {} {}", trait.axis, trait.value, name_of(base.dtype), name_of(c.mask), name_of(c.causal)));
  if (!is_new) return known->second;
  const Case probe = probe_of_setting(base, parameter, value, c);
  if (probe != base) known->second = refusal_in(probe, trait, false);
  return known->second;
}

// A worker without a cache gets a plain call, a causal one or a mask, by where the new tokens lie.
std::string Survey::refusal_of_cache(const Case& c) {
  const bool is_decode = std::ranges::max(c.step_lengths()) == 1, is_prefill = c.start_pos == 0 && c.steps.empty();
  const Case probe = altered(base_in(c.dtype).value_or(*base_), {{"op", static_cast<double>(c.op)},
                                                                 {"cache_len", 32.0},
                                                                 {"q_len", is_decode ? 1.0 : 16.0},
                                                                 {"start_pos", is_prefill ? 0.0 : 15.0}});
  return refusal_in(probe, {"kv_cache", is_decode ? "decode" : is_prefill ? "prefill" : "chunk"}, false);
}

// A kernel for decodes or drafts may take no sequences with unequal queries.
std::string Survey::refusal_of_step(const Case& c) {
  const bool is_even = c.seqs.have_equal_queries();
  const Case probe =
      altered(base_in(c.dtype).value_or(*base_),
              {{"seqs", is_even ? "1/9+1/16" : "1/9+5/16"},
               {"causal", static_cast<double>(base_->causal == Causal::none ? Causal::none : Causal::bottom_right)},
               {"page_size", static_cast<double>(c.page_size)},
               {"k_layout", std::nullopt},
               {"v_layout", std::nullopt}});
  std::string refusal = refusal_in(probe, {"seqs", is_even ? "even" : "ragged"}, false);
  if (!refusal.empty() || c.pool == Pool::separate) return refusal;
  return refusal_in(altered(probe, {{"pool", static_cast<double>(c.pool)}}), {"pool", name_of(c.pool)}, false);
}

std::string Survey::refusal_of_features(const Case& c) {
  static const std::vector<const Parameter*> probed = [] {
    std::vector<const Parameter*> found;
    for (const Parameter& parameter : parameters()) {
      if (is_probed(parameter)) found.push_back(&parameter);
    }
    // Features first: a mask's shape is worth no probe if the lane takes no mask.
    std::ranges::stable_partition(found, [](const Parameter* each) { return each->role == Parameter::Role::feature; });
    return found;
  }();
  if (base_->out_quant && !c.out_quant) return "the lane gives only codes, and so takes only serving steps";
  std::string refusal = c.has_cache() ? refusal_of_cache(c) : c.is_serving_step() ? refusal_of_step(c) : "";
  for (const Parameter* parameter : probed) {
    if (refusal.empty() && parameter->applies(c)) refusal = refusal_of_setting(*parameter, c);
  }
  return refusal;
}

const std::vector<HeadSizes>& Survey::sizes_in(DType type) {
  if (sizes_.contains(type)) return sizes_[type];
  std::vector<HeadSizes>& taken = sizes_[type];
  const auto is_taken = [&](HeadSizes sizes) { return refusal_of(type, sizes).empty(); };
  std::ranges::copy_if(usual_sizes, std::back_inserter(taken), is_taken);
  if (taken.empty()) std::ranges::copy_if(rare_sizes(), std::back_inserter(taken), is_taken);
  return taken;
}

}  // namespace attest
