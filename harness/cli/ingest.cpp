#include "suites/ingest.h"

#include "base/format.h"
#include "cli/conclude.h"
#include "cli/execute.h"
#include "cli/output_folder.h"
#include "results/files.h"
#include "results/redaction.h"
#include "results/status.h"
#include "results/verdicts.h"

namespace attest {
namespace {

struct IngestFlags {
  Strings files;
  RuleFlags rules;
  ElsewhereFlags elsewhere;
  std::string lane;
  std::string platform;
  std::string arch;
  std::string out = "attest-out";
  bool json = false;
};

Lane lane_of(const IngestFlags& flags, const Vocabulary& vocabulary) {
  Lane lane{.name = "tests"};
  std::vector<Lane> given;
  for (const Report& other : flags.elsewhere.read(vocabulary))
    given.insert(given.end(), other.lanes.begin(), other.lanes.end());
  if (given.size() > 1) std::erase_if(given, [&](const Lane& other) { return other.name != flags.lane; });
  if (!flags.elsewhere.files.empty() && given.size() != 1)
    throw InputError("--as must give one lane, or one that --lane names");
  if (!given.empty())
    lane = {.name = lane.name, .facts = given[0].facts, .env = given[0].env, .simulated = given[0].simulated};
  if (!flags.lane.empty()) lane.name = flags.lane;
  if (!flags.arch.empty()) lane.facts.arch = flags.arch;
  if (flags.platform.empty()) return lane;
  lane.facts.platform = chosen_words({flags.platform}, vocabulary.facts.at("platform").values, "platform").front();
  return lane;
}

int ingest_files(const IngestFlags& flags, const Invocation& invocation) {
  const Vocabulary vocabulary = Backends().vocabulary();
  // The shipped rules are about attest's own cases.
  const Expectations expectations = flags.rules.are_shipped() ? Expectations() : flags.rules.load(vocabulary);
  Report report = ingest(flags.files, lane_of(flags, vocabulary), begin_run(invocation));
  for (const std::string& file : flags.files) {
    std::error_code missing;
    if (equivalent(Path(file), Path(flags.out) / "junit.xml", missing) ||
        equivalent(Path(file), Path(flags.out) / "report.json", missing) ||
        equivalent(Path(file), Path(flags.out), missing))
      throw InputError(formatted("--out {} could overwrite the input {}; choose another folder", flags.out, file));
  }
  if (const Path junit = Path(flags.out) / "junit.xml"; exists(junit) && !is_own_junit(junit))
    throw InputError(formatted("--out {} would overwrite {}, which is not attest's; choose another folder", flags.out,
                               junit.string()));
  const Descriptor claim = claim_output_folder(flags.out);
  redact(report);
  judge_report(report, expectations);
  return conclude(report, flags.out, flags.json, describe_comparisons(report));
}

}  // namespace

Command ingest_command() {
  const auto flags = std::make_shared<IngestFlags>();
  return Command{"ingest",
                 "Turn JUnit XML or GoogleTest results into a report, and judge it",
                 {"attest ingest junit.xml --lane mi300 --platform rocm --arch gfx942"},
                 {{"files", &flags->files, "FILE|DIR", "From pytest, CTest, Bazel or GoogleTest; one lane's", true},
                  {"--lane", &flags->lane, "NAME", "The lane's name (default: tests)"},
                  {"--platform", &flags->platform, "NAME", "Where they ran, for rules"},
                  {"--arch", &flags->arch, "NAME", "The same"},
                  {"--out", &flags->out, "DIR", "Where report.json and junit.xml go (default: attest-out)"}},
                 [flags](const Invocation& invocation) { return ingest_files(*flags, invocation); }}
      .writing_reports_to(flags->out)
      .with(flags->elsewhere.options())
      .with(flags->rules.options())
      .with({json_option(flags->json)});
}

}  // namespace attest
