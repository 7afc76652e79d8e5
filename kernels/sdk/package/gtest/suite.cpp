#include "gtest/suite.h"

#include <unistd.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "system/program.h"
#include "system/scratch.h"

namespace attest {
namespace {

using Words = std::vector<std::string>;

constexpr size_t batch_size = 512;  // Their ids must fit on a command line.

nlohmann::json ask_attest(Words arguments) {
  const char* chosen = std::getenv("ATTEST_PROGRAM");
  arguments.insert(arguments.begin(), chosen != nullptr ? chosen : ATTEST_PROGRAM);
  arguments.emplace_back("--json");
  const ProgramOutput output = run_program(arguments);
  nlohmann::json json = nlohmann::json::parse(output.out, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) throw std::runtime_error(arguments[0] + " " + arguments[1] + " failed: " + output.err);
  return json;
}

// GoogleTest's filters give meaning to punctuation.
std::string test_name_of(const std::string& id) {
  std::string name;
  for (const char c : id)
    name += std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : c == '-' ? 'm' : c == '.' ? 'p' : '_';
  return name;
}

std::string in_quotes(const std::string& word) {
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + "'";
}

// Without the variables by which a test runner shards, repeats and watches this program.
std::string worker_command(const std::string& suite) {
  std::string command = "env";
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (name.starts_with("GTEST_") || name == "XML_OUTPUT_FILE" || name == "TEST_PREMATURE_EXIT_FILE")
      command += " -u " + in_quotes(name);
  }
  return command + " " + served_suite_variable + "=" + in_quotes(suite) + " " +
         in_quotes(std::filesystem::canonical("/proc/self/exe")) +
         " --gtest_filter=" + in_quotes(suite + "." + serving_test);
}

CaseVerdict verdict_of(const nlohmann::json& result, const nlohmann::json& lane) {
  const std::string outcome = result.at("outcome"), verdict = result.at("verdict");
  std::string message = outcome + " (" + verdict + "): " + result.at("case").get<std::string>();
  if (lane.contains("absent")) message += "\n" + lane.at("absent").get<std::string>();
  for (const char* key : {"message", "where", "diagnosis", "rule", "issue", "near_rule", "stderr"}) {
    if (result.contains(key)) message += std::string("\n") + key + ": " + result.at(key).get<std::string>();
  }
  for (const auto& check : result.value("checks", nlohmann::json::array())) {
    if (check.contains("worst"))
      message += "\nworst of " + check.at("tensor").get<std::string>() + ": " + check.at("worst").dump();
  }
  using Kind = CaseVerdict::Kind;
  const bool is_green = verdict == "ok" || verdict == "known";
  return {!is_green           ? Kind::failed
          : outcome == "pass" ? Kind::passed
                              : Kind::skipped,
          message, result.value("compared", false)};
}

std::string lost_coverage_in(const nlohmann::json& report) {
  std::string gaps;
  for (const char* key : {"unmet_requirements", "lost_since_baseline"}) {
    for (const std::string& gap : report.at("run").value(key, Words())) gaps += gap + "\n";
  }
  return gaps;
}

std::vector<size_t> indices_below(size_t count) {
  std::vector<size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

SuiteRunner::SuiteRunner(KernelSuite suite) : suite_(std::move(suite)) {
  Words arguments = suite_.cases;
  arguments.insert(arguments.begin(), "list");
  for (const auto& listed : ask_attest(arguments)) names_.push_back(test_name_of(ids_.emplace_back(listed.at("case"))));
}

void SuiteRunner::run(const std::vector<size_t>& indices) {
  const ScratchFolder out;
  // Nothing is required of cases that are named by id.
  const bool is_whole = indices.size() == ids_.size();
  // Each case is a test of that name, so none may move.
  Words arguments = {"run", "--as-written"};
  if (is_whole) {
    arguments.insert(arguments.end(), suite_.cases.begin(), suite_.cases.end());
  } else {
    for (const size_t index : indices) arguments.push_back(ids_[index]);
  }
  arguments.insert(arguments.end(),
                   {"--backend", suite_.name + "=exec:" + worker_command(suite_.name), "--out", out.path()});
  arguments.insert(arguments.end(), suite_.flags.begin(), suite_.flags.end());
  const nlohmann::json report = ask_attest(arguments);
  if (report.at("lanes").size() != 1 || report.at("results").size() != indices.size())
    throw std::runtime_error(
        "KernelSuite::flags must not add lanes or choose cases; KernelSuite::cases takes --filter");
  if (is_whole) lost_coverage_ = lost_coverage_in(report);
  for (size_t i = 0; i < indices.size(); ++i) {
    const CaseVerdict& verdict = verdicts_[indices[i]] = verdict_of(report.at("results")[i], report.at("lanes")[0]);
    has_compared_ |= verdict.compared;
  }
}

CaseVerdict SuiteRunner::take(const std::string& test_name, const std::function<std::set<std::string>()>& selected) {
  const size_t index = std::ranges::find(names_, test_name) - names_.begin();
  if (!verdicts_.contains(index)) {
    const std::set<std::string> wanted = selected();
    std::vector<size_t> batch = {index};
    for (size_t next = index + 1; next < names_.size() && batch.size() < batch_size; ++next) {
      if (wanted.contains(names_[next]) && !verdicts_.contains(next)) batch.push_back(next);
    }
    run(count_among(wanted) == names_.size() ? indices_below(names_.size()) : batch);
  }
  return std::move(verdicts_.extract(index).mapped());
}

size_t SuiteRunner::count_among(const std::set<std::string>& selected) const {
  return std::ranges::count_if(names_, [&](const std::string& name) { return selected.contains(name); });
}

CaseVerdict SuiteRunner::check_coverage(const std::set<std::string>& selected) {
  using Kind = CaseVerdict::Kind;
  // Alone, as CTest runs it, or in a shard, it answers for the whole suite.
  const size_t cases = count_among(selected);
  if (cases > 0 && cases < names_.size() && std::getenv("GTEST_TOTAL_SHARDS") == nullptr)
    return {Kind::skipped, "the filter leaves out some cases"};
  if (!lost_coverage_) run(indices_below(names_.size()));
  const std::string gaps = lost_coverage_.value_or("");
  return {gaps.empty() ? Kind::passed : Kind::failed, gaps};
}

std::string SuiteRunner::why_nothing_compares() {
  // Growing batches, since the first case usually settles it.
  for (size_t next = 0; next < ids_.size() && !has_compared_;) {
    std::vector<size_t> batch(std::min({next + 1, batch_size, ids_.size() - next}));
    for (size_t& index : batch) index = next++;
    run(batch);
  }
  if (has_compared_) return "";
  return ids_.empty() ? "no case is selected" : "no case was compared; the first gave " + verdicts_.at(0).message;
}

}  // namespace attest
