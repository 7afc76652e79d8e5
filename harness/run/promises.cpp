#include "run/promises.h"

#include <numeric>

#include "base/format.h"
#include "inputs/layout.h"
#include "run/digest.h"

namespace attest {
namespace {

constexpr int further_equal_calls = 2;
constexpr size_t most_sequences_alone = 4;

/// Some of a problem's sequences, as a batch of their own.
struct Company {
  std::vector<int64_t> members;
  std::string description;
};

// Its other tensors would have to follow the sequences, or are no function of one sequence alone.
bool can_be_regrouped(const Case& c) {
  return !c.has_cache() && c.mask_kind() == Mask::none && c.dropout == 0 && !c.backward && c.rank == 4 && c.batch > 0 &&
         c.q_alias == Alias::none && c.k_alias == Alias::none && c.v_alias == Alias::none;
}

std::vector<Company> companies_of(const Case& c) {
  const std::vector<Lengths> lengths = all_lengths(c);
  Company reversed{std::vector<int64_t>(c.batch), "for the sequences in reverse order, with the first one twice"};
  std::iota(reversed.members.rbegin(), reversed.members.rend(), 0);
  // Kernels most often take another path for few queries and many keys.
  std::vector<int64_t> alone = c.batch > 1 ? reversed.members : std::vector<int64_t>();
  std::erase_if(alone, [&](int64_t b) { return lengths[b].queries == 0 || lengths[b].keys == 0; });
  std::ranges::stable_sort(alone, {}, [&](int64_t b) { return std::pair(lengths[b].queries, -lengths[b].keys); });
  if (alone.size() > most_sequences_alone) alone.erase(alone.begin() + most_sequences_alone - 1, alone.end() - 1);
  std::vector<Company> companies;
  companies.reserve(alone.size() + 1);
  for (const int64_t b : alone)
    companies.push_back({{b}, formatted("for sequence {} ({}/{}) alone", b, lengths[b].queries, lengths[b].keys)});
  reversed.members.push_back(0);
  companies.push_back(reversed);
  return companies;
}

Tensor rows_of_members(const Tensor& tensor, const Company& company, int64_t rows, Layout layout) {
  Tensor part = allocate(tensor.dtype, {std::ssize(company.members), tensor.shape[1], rows, tensor.shape[3]}, layout);
  fill_rows(part, [&](int64_t b, int64_t h, int64_t s, std::span<double> row) {
    tensor.read_row(company.members[b], h, s, row);
  });
  return part;
}

Problem problem_of(const Problem& whole, const Company& company) {
  Problem part = whole;
  Case& c = part.c;
  c.batch = std::ssize(company.members);
  if (c.varlen) {
    std::vector<Lengths> lengths(c.batch);
    for (int64_t b = 0; b < c.batch; ++b) lengths[b] = sequence_lengths(whole.c, company.members[b]);
    c.set_sequences(lengths);
  }
  part.q = rows_of_members(whole.q, company, c.q_len, c.q_layout);
  part.k = rows_of_members(whole.k, company, c.kv_len, c.k_layout);
  part.v = rows_of_members(whole.v, company, c.kv_len, c.v_layout);
  for (std::optional<Tensor>* scales : {&part.q_descale, &part.k_descale, &part.v_descale}) {
    if (*scales)
      *scales = rows_of_members(**scales, company, std::min((*scales)->shape[2], std::max<int64_t>(c.kv_len, 1)),
                                Layout::contiguous);
  }
  return part;
}

std::optional<Judgement> hold_to(Promise promise, const std::string& occasion, const Problem& problem,
                                 const Outputs& promised, Exchange& exchange) {
  Presented again = exchange.present(problem);
  if (again.fault) {
    if (again.fault->outcome == Outcome::unsupported) return std::nullopt;
    again.fault->message =
        formatted("in the call {}, for the promise {}: {}", occasion, name_of(promise), again.fault->message);
    return again.fault;
  }
  clear_padding(problem.c, promised);
  clear_padding(problem.c, again.outputs);
  const std::string difference = describe_difference(promised, again.outputs);
  if (difference.empty()) return std::nullopt;
  return Judgement{.outcome = Outcome::nondeterministic,
                   .message = formatted("it breaks the promise {}\nthe bits change in the call {}: {}",
                                        name_of(promise), occasion, difference),
                   .compared = true};
}

}  // namespace

std::optional<Judgement> broken_promise(const Promises& promises, const Problem& problem, const Outputs& outputs,
                                        Exchange& exchange, const std::function<bool(const Case&)>& is_taken) {
  for (int call = 0; promises.contains(Promise::deterministic) && call < further_equal_calls; ++call) {
    if (auto fault = hold_to(Promise::deterministic, "that repeats it", problem, outputs, exchange)) return fault;
  }
  if (!promises.contains(Promise::batch_invariant) || !can_be_regrouped(problem.c)) return std::nullopt;
  for (const Company& company : companies_of(problem.c)) {
    const Problem part = problem_of(problem, company);
    if (!is_taken(part.c)) continue;
    Outputs promised;
    for (const auto& [name, tensor] : outputs)
      promised[name] = rows_of_members(tensor, company, part.c.q_len, Layout::contiguous);
    if (auto fault = hold_to(Promise::batch_invariant, company.description, part, promised, exchange)) return fault;
  }
  return std::nullopt;
}

}  // namespace attest
