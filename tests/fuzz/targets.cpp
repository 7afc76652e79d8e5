#include "fuzz/targets.h"

#include <fstream>

#include "audit/foreign_list.h"
#include "audit/rule_editor.h"
#include "base/date.h"
#include "base/encoding.h"
#include "base/secrets.h"
#include "expect/issue.h"
#include "expect/rule_file.h"
#include "expr/clauses.h"
#include "expr/version.h"
#include "lanes/profile.h"
#include "model/case_id.h"
#include "parity/golden.h"
#include "plan/expand.h"
#include "render/junit.h"
#include "render/screen.h"
#include "results/json.h"
#include "results/lane_file.h"
#include "results/status.h"
#include "run/journal.h"
#include "run/memory.h"
#include "suites/ingest.h"
#include "system/scratch.h"
#include "worker/tool_lines.h"
#include "worker/wrapper.h"

namespace attest {
namespace {

void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

template <class Refusal = InputError>
void attempt(const std::function<void()>& action) try {
  action();
} catch (const Refusal&) {
  return;
}

Location text_of(const std::string& bytes) { return start_of_text("fuzzed", decode_damaged_text(bytes)); }

Path saved_as(const char* name, const std::string& bytes) {
  static const ScratchFolder scratch;
  std::ofstream(scratch.path() / name, std::ios::binary) << bytes;
  return scratch.path() / name;
}

const Vocabulary& known_facts() {
  static const Vocabulary vocabulary = lane_vocabulary({"torch-cpu-flash"}, {"caps.flash", "version.torch"});
  return vocabulary;
}

void fuzz_cases(const std::string& bytes) {
  const Location file = text_of(bytes);
  if (contains(lowercase(file.source->text), "include")) return;  // It would read this machine's files.
  attempt([&] {
    for (const CaseMatrix& matrix : read_case_file(file)) {
      double combinations = 1;
      for (const Axis& axis : matrix.axes) combinations *= static_cast<double>(axis.size());
      if (combinations <= 100) expand(matrix, [](const Case& c) { case_id(c); });
    }
  });
}

void fuzz_rules(const std::string& bytes) {
  const Location file = text_of(bytes);
  const auto edit = [&](const std::function<void(RuleEditor&)>& change) {
    attempt([&] {
      RuleEditor editor(file, known_facts());
      change(editor);
      editor.diff();
    });
  };
  attempt([&] {
    const Rules rules = read_rule_file(file, known_facts()).rules;
    edit([](RuleEditor& editor) {
      editor.add({.id = "added", .expect = {Outcome::error}, .issue = "a/b#1"}, "caps.new");
    });
    if (rules.empty()) return;
    edit([&](RuleEditor& editor) { editor.remove(rules.back()); });
    edit([&](RuleEditor& editor) { editor.set_condition(rules.front(), "q_len > 1 and arch == \"sm90\""); });
  });
}

void fuzz_conditions(const std::string& bytes) {
  const Case c;
  const Lane lane{.name = "a", .facts = {"cuda", "sm90", "", {{"flash", true}}, {{"torch", "2.14.1"}}}};
  attempt([&] {
    const Condition condition(bytes, start_of_text("fuzzed", bytes), known_facts());
    require(decide(condition, {&c, &lane}).holds == condition.holds({&c, &lane}),
            "an explanation agrees with its condition");
  });
}

void fuzz_ids(const std::string& bytes) {
  std::optional<Case> c;
  attempt([&] { c = parse_case_id(bytes); });
  if (!c) return;
  require(case_id(parse_case_id(case_id(*c))) == case_id(*c), "an id parses back to itself");
  require(bytes_needed(*c) >= 0, "a case's size does not overflow");
}

void fuzz_reports(const std::string& bytes) {
  const Path path = saved_as("file.json", bytes);
  attempt([&] { read_lanes(path, known_facts()); });
  attempt([&] { read_golden(path); });
  std::optional<Report> report;
  attempt([&] { report = read_report(path); });
  if (!report) return;
  const std::string written = to_json(*report);
  require(to_json(parse_report(text_of(written))) == written, "a report reads back as it was written");
  attempt([&] {
    exit_status(*report);
    render_screen(summarize(*report));
    to_junit(*report);
  });
}

void fuzz_journals(const std::string& bytes) {
  const Path folder = saved_as("journal.jsonl", bytes).parent_path();
  attempt([&] {
    if (Journal::arguments_in(folder)) Journal(folder, {}, {}, Journal::Mode::resume).take("sdpa", "k");
  });
}

void fuzz_test_results(const std::string& bytes) {
  attempt([&] { ingest({saved_as("results", bytes)}, {.name = "suite"}, {}); });
}

void fuzz_lists(const std::string& bytes) {
  for (const auto read : {read_dawn_list, read_deqp_list, read_pytorch_list}) attempt([&] { read(text_of(bytes)); });
}

void fuzz_messages(const std::string& bytes) {
  attempt<ProtocolError>([&] { decode_hello(bytes); });
  attempt<ProtocolError>([&] { decode_call(bytes); });
  attempt<ProtocolError>([&] { decode_reply(bytes); });
  ToolLines lines;
  lines.add(bytes);
  tool_judgement({.lines = lines.take()}, {Outcome::pass});
}

// The small readers: encodings, profiles, dates, versions, issues and secrets.
void fuzz_texts(const std::string& bytes) {
  const Location text = text_of(bytes);
  const std::string shown = printable(bytes);
  require(printable(shown) == shown, "printable text needs no more escapes");
  attempt([&] { decode_text(bytes); });
  encode_like(text.source->text, bytes);
  attempt([&] { load_profile(saved_as("profile.yaml", bytes), {}); });
  attempt([&] { require(parse_timestamp(parse_date(bytes, text)).has_value(), "a date is a time"); });
  if (const auto seconds = parse_timestamp(bytes)) timestamp_of(*seconds);
  if (is_version(bytes)) require(compare_versions(bytes, bytes) == 0, "a version equals itself");
  is_placeholder(bytes);
  github_reference(bytes);
  redacted(bytes);
}

}  // namespace

const std::map<std::string, FuzzTarget>& fuzz_targets() {
  static const std::map<std::string, FuzzTarget> targets = {{"cases", fuzz_cases},
                                                            {"rules", fuzz_rules},
                                                            {"conditions", fuzz_conditions},
                                                            {"ids", fuzz_ids},
                                                            {"reports", fuzz_reports},
                                                            {"journals", fuzz_journals},
                                                            {"test_results", fuzz_test_results},
                                                            {"lists", fuzz_lists},
                                                            {"messages", fuzz_messages},
                                                            {"texts", fuzz_texts}};
  return targets;
}

}  // namespace attest
