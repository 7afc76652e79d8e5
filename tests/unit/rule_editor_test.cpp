#include "audit/rule_editor.h"

#include "base/encoding.h"
#include "expect/rule_file.h"
#include "support/checks.h"
#include "system/program.h"
#include "system/scratch.h"

namespace attest {
namespace {

const Vocabulary editor_vocabulary = lane_vocabulary({}, {});
const Rule fresh{.id = "new", .expect = {Outcome::error}, .issue = "a/b#1", .reason = "out: it's #1"};
constexpr const char* fresh_lines =
    "  - id: new\n    when: q_len > 1\n    expect: error\n    issue: a/b#1\n    reason: 'out: it''s #1'\n";

// Also holds the diff to the edit, through git's own reading of it.
std::string edited(const std::string& bytes, const std::function<void(RuleEditor&, const Rules&)>& edit) {
  const ScratchFolder folder;
  const Path file = folder.path() / "r.yaml", copy = folder.path() / "copy";
  write_file_atomically(file, bytes);
  write_file_atomically(copy, decode_text(bytes));
  const Location text = read_text_file(file);
  RuleEditor editor(text, editor_vocabulary);
  edit(editor, read_rule_file(text, editor_vocabulary).rules);
  const std::string diff = editor.diff();
  editor.write();
  const ProgramOutput git =
      run_program({"git", "-C", folder.path(), "apply", "-p0"}, "--- copy\n+++ copy\n" + diff.substr(diff.find("@@")));
  EXPECT_EQ(read_bytes(copy), decode_text(read_bytes(file))) << git.err << diff;
  return read_bytes(file);
}

void add(RuleEditor& editor, const Rules&) { editor.add(fresh, "q_len > 1"); }

TEST(RuleEditor, StartsAListInAnyEmptyForm) {
  for (const std::string head :
       {"version: 1", "version: 1\n", "version: 1\nrules:", "version: 1\nrules: []\n", "version: 1\nrules: ~\n"}) {
    EXPECT_EQ(edited(head, add), std::string("version: 1\nrules:\n") + fresh_lines) << head;
  }
  EXPECT_EQ(edited("rules: [ ]  # none\nversion: 1\n", add),
            std::string("rules:  # none\n") + fresh_lines + "version: 1\n");
}

TEST(RuleEditor, KeepsCommentsLayoutAndEncoding) {
  const std::string
      head = "# é\nversion: 1\nrules:\n  # first\n  - {id: a, when: lse, expect: skip,\n     issue: a/b#2}  # why\n",
      tail = "\n# the end\nwhen: true\n";
  for (const std::string& style : Strings{"\n", "\ufeff\r\n", std::string("\xff\xfe\r\0\n\0", 6)}) {
    EXPECT_EQ(edited(encode_like(head + tail, style), add), encode_like(head + fresh_lines + tail, style));
  }
}

TEST(RuleEditor, NarrowsEveryStyleOfScalarInPlace) {
  const auto file = [](const std::string& when) {
    return "version: 1\nrules:\n- id: a\n  when: " + when + "\n  expect: skip\n  issue: a/b#2\n";
  };
  const std::array<const char*, 3> styles[] = {
      {"lse  # why", "lse and alibi", "lse and alibi  # why"},
      {"lse or\n    alibi", "(lse or alibi) and sinks", "(lse or\n    alibi) and sinks"},
      {"\"lse\" # why", "lse and lane == \"x\"", "\"lse and lane == \\\"x\\\"\" # why"},
      {">- # why\n    lse or\n    alibi", "(lse or alibi) and sinks", ">- # why\n    (lse or\n    alibi) and sinks"},
      {">-\n    lse or\n    alibi", "alibi", ">-\n    alibi"}};
  for (const auto& [before, when, after] : styles) {
    EXPECT_EQ(
        edited(file(before), [&](RuleEditor& editor, const Rules& rules) { editor.set_condition(rules[0], when); }),
        file(after));
  }
}

TEST(RuleEditor, RemovesOnlyTheRulesLinesAndDeclaresNewFacts) {
  const std::string kept = "  # about b\n  - {id: b, when: lse, expect: skip, issue: a/b#2}\n";
  EXPECT_EQ(edited("version: 1\nrules:\n  - id: a\n    when: lse\n    expect: [error]\n    issue: a/b#2\n    reason: "
                   "|\n      one\n\n      two\n\n" +
                       kept,
                   [](RuleEditor& editor, const Rules& rules) { editor.remove(rules[0]); }),
            "version: 1\nrules:\n" + kept);
  EXPECT_TRUE(mentions(
      edited("version: 1\nrules:\n" + kept,
             [](RuleEditor& editor, const Rules& rules) { editor.set_condition(rules[0], "lse and caps.tma"); }),
      {"version: 1\nfacts: [caps.tma]\n", "when: lse and caps.tma,"}));
}

TEST(RuleEditor, DeclaresSeveralFactsInAnyFormOfList) {
  const std::pair<std::string, std::string> forms[] = {
      {"", "facts: [caps.a, caps.b]\n"},
      {"facts:\n", "facts:\n  - caps.a\n  - caps.b\n"},
      {"facts: caps.x\n", "facts: [caps.a, caps.b, caps.x]\n"},
      {"facts: []\n", "facts: [caps.a, caps.b]\n"},
      {"facts:\n- caps.x\n", "facts:\n- caps.x\n- caps.a\n- caps.b\n"}};
  for (const auto& [before, after] : forms) {
    EXPECT_TRUE(mentions(edited("version: 1\n" + before + "rules:\n",
                                [](RuleEditor& editor, const Rules&) { editor.add(fresh, "caps.a and caps.b"); }),
                         {"version: 1\n" + after + "rules:\n"}));
  }
}

TEST(RuleEditor, RefusesAnEditThatWouldReachOtherRules) {
  const std::string shared =
      "version: 1\nrules:\n- &a {id: a, when: lse, expect: skip, issue: a/b#2}\n- {<<: *a, id: b}\n";
  EXPECT_TRUE(mentions(input_error_of([&] {
                         edited(shared, [](RuleEditor& editor, const Rules& rules) {
                           editor.set_condition(rules[0], "alibi");
                         });
                       }),
                       {"Nothing was written"}));
  EXPECT_TRUE(mentions(
      input_error_of([&] { edited(shared, [](RuleEditor& editor, const Rules& rules) { editor.remove(rules[0]); }); }),
      {"nothing was written"}));
}

}  // namespace
}  // namespace attest
