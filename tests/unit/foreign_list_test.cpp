#include "audit/audit_foreign.h"
#include "support/checks.h"

namespace attest {
namespace {

Strings findings_of(std::vector<ForeignList> lists, const std::string& format) {
  for (ForeignList& list : lists) list.format = format;
  Audit audit;
  audit_foreign_lists(lists, {{"pytorch/pytorch#7", {IssueState::State::closed}}}, audit);
  Strings found;
  for (const Finding& finding : audit.findings) found.push_back(name_of(finding.kind) + finding.where);
  return found;
}

TEST(ForeignList, AuditsDawnsTagsGlobsAndBugs) {
  const ForeignList list = read_dawn_list(start_of_text("d.txt", R"(# tags: [ linux
#         win ]
# tags: [ amd intel nvidia nvidia-0x1 ]
crbug.com/1 [ linux ] t:a:* [ Failure ]
crbug.com/0000 [ Linux amd ] t:a:size=[4,4] [ Failure ] # CAT:x
crbug.com/2 [ win ] t:a:* [ RetryOnFailure ]
crbug.com/3 b/4 [ nvidia ] t:a:* [ Skip ]
t:b [ Failure ]
crbug.com/5 [ win ] t:c [ Failure ]
crbug.com/6 [ amd ] t:d [ Failure ]
crbug.com/6 [ intel ] t:d [ Failure ]
crbug.com/6 [ nvidia-0x1 ] t:d [ Failure ]
)"));
  ASSERT_EQ(list.entries.size(), 9);
  EXPECT_EQ(list.entries[1].test, "t:a:size=[4,4]");
  EXPECT_EQ(list.entries[3].issues, (Strings{"crbug.com/3", "b/4"}));
  EXPECT_EQ(findings_of({list}, "dawn"), (Strings{"placeholder_issue:5", "shadowed:5", "conflicting:7",
                                                  "needless_skip:7", "missing_issue:8", "every_vendor:10"}));
  EXPECT_EQ(
      findings_of({read_dawn_list(start_of_text("d.txt", "b/1 t:*;x=1 [ Failure ]\nb/1 [ win ] t:a;x=1 [ Failure ]"))},
                  "dawn"),
      Strings{"shadowed:2"});
  EXPECT_TRUE(mentions(input_error_of([] { read_dawn_list(start_of_text("d.txt", "\nb/1 t [ Failur ]")); }),
                       {"d.txt:2:", "Failure"}));
}

TEST(ForeignList, HoldsDeqpListsAgainstEachOther) {
  const auto read = [](const char* name, const std::string& text) {
    return read_deqp_list(start_of_text(name, "# https://x.example/-/issues/5\n" + text));
  };
  const ForeignList fails =
      read("a-fails.txt", "dEQP.a.one,Fail\nspec@x@f(1- 2),Crash,0.5\ndEQP.b,Fail\n\ndEQP.c,Timeout\n");
  ASSERT_EQ(fails.entries.size(), 4);
  EXPECT_EQ(fails.entries[1].test, "spec@x@f(1- 2)");
  EXPECT_EQ(findings_of({fails, read("a-flakes.txt", "dEQP.b\n"),
                         read("a-skips.txt", "dEQP.a.*\n# Times out: x/y#3\ndEQP.z\n")},
                        "deqp"),
            (Strings{"shadowed:2", "conflicting:4", "missing_issue:6", "needless_skip:2"}));
  EXPECT_TRUE(mentions(input_error_of([&] { read("a-fails.txt", "dEQP.a"); }), {"a-fails.txt:2:", "TEST,RESULT"}));
  for (const char* row : {"dEQP.a;Fail", "dEQP.a\tCrash\t0.5", R"("dEQP.a","Fail")", "Fail,dEQP.a"})
    EXPECT_TRUE(mentions(input_error_of([&] { read("baseline.txt", row); }), {"baseline.txt:2:", "spreadsheet"}));
}

TEST(ForeignList, KeepsEveryPyTorchEntryEvenARepeatedOne) {
  const ForeignList list = read_pytorch_list(start_of_text("p.json", R"json({
    "test_a (__main__.TestX)": ["7", "https://github.com/pytorch/pytorch/issues/7", ["macos", "rocm"]],
    "test_a (__main__.TestXCUDA)": ["https://github.com/pytorch/pytorch/issues/8", ["mac"]],
    "test_a (__main__.TestXCUDA)": ["9", "https://github.com/pytorch/pytorch/issues/9", ["linux"]],
    "test_b": ["0", "", []]})json"));
  EXPECT_EQ(list.entries.size(), 4);
  EXPECT_EQ(findings_of({list}, "pytorch"),
            (Strings{"issue_closed:2", "matches_nothing:3", "placeholder_issue:5", "matches_nothing:5"}));
}

constexpr const char* dawn_header = R"(# tags: [ mac sonoma sequoia win win10 win11 ]
# tags: [ intel intel-gen-9 nvidia ]
# results: [ Failure Skip Slow ]
)";

Strings dawn_findings(const std::string& lines) {
  return findings_of({read_dawn_list(start_of_text("d.txt", dawn_header + lines))}, "dawn");
}

TEST(ForeignList, ADawnTagMeetsAndCoversItsKinds) {
  const auto pair = [](const std::string& first, const std::string& second, const std::string& result) {
    return dawn_findings("b/1 [ " + first + " ] t [ Failure ]\nb/1 [ " + second + " ] t [ " + result + " ]");
  };
  for (const auto& [general, kind] : TextMap{{"win", "win10"}, {"mac", "sonoma"}, {"intel", "intel-gen-9"}}) {
    EXPECT_EQ(pair(general, kind, "Slow"), Strings{"conflicting:5"}) << kind;
    EXPECT_EQ(pair(general, kind, "Failure"), Strings{"shadowed:5"}) << kind;
    EXPECT_EQ(pair(kind, general, "Failure"), Strings{"shadowed:4"}) << kind;
  }
  EXPECT_EQ(pair("win10", "win11", "Slow"), Strings{});
  EXPECT_EQ(pair("win", "sonoma", "Slow"), Strings{});
  EXPECT_EQ(pair("win", "intel", "Failure"), Strings{"conflicting:5"});
}

TEST(ForeignList, RefusesWhatChromiumsRunnerRefuses) {
  const TextMap refusals = {{"[ win win10 ] t [ Skip ]", "of one tag set"},

                            {"t [ Crash ]", "unknown result 'Crash'"},
                            {"t [ skip ]", "did you mean 'Skip'"},
                            {"t [Skip]", "expected 'BUG"},
                            {"t u [ Skip ]", "expected 'BUG"},
                            {"https://example.org/1 t [ Skip ]", "expected 'BUG"},
                            {"t [ Skip ] why", "only a # comment"},
                            {"t:*;x=1 [ Skip ]", "full_wildcard_support"},
                            {"# tags: [ win ]", "declared twice"},
                            {"# tags: [ asan", "not closed"},
                            {"# conflicts_allowed: yes", "true or false"}};
  for (const auto& [line, message] : refusals)
    EXPECT_TRUE(mentions(input_error_of([&] { dawn_findings(line); }), {"d.txt:4:", message})) << line;
  EXPECT_TRUE(mentions(input_error_of([] { dawn_findings("t [ Skip ]\n# tags: [ asan ]"); }), {"must come before"}));
  EXPECT_EQ(dawn_findings("b/1 [ beos ] t [ Failure ]"), Strings{"matches_nothing:4"});
  EXPECT_EQ(dawn_findings("# full_wildcard_support: true\nb/1 t:*;x=1 [ Skip ] # It hangs."), Strings{});
}

Strings deqp_findings(const std::string& name, const std::string& lines) {
  return findings_of({read_deqp_list(start_of_text(name, "# x/y#1\n" + lines))}, "deqp");
}

TEST(ForeignList, RefusesWhatDeqpRunnerRefuses) {
  for (const char* line : {"a,fail", "a, Fail", "a,Fail ", "a,Fail # why", "f(1, 2),Fail", " ", " # why", ",Fail"})
    EXPECT_TRUE(mentions(input_error_of([&] { deqp_findings("fails.txt", line); }), {"fails.txt:2:"})) << line;
  for (const char* line : {"a,Fail", "Skip", "*a", "a(b", "a)", "a[b", "a{", "a{b}", "a(?!b)", "(a)\\1", "a\\", "a|+"})
    EXPECT_TRUE(mentions(input_error_of([&] { deqp_findings("skips.txt", line); }), {"skips.txt:2:"})) << line;
  EXPECT_EQ(deqp_findings("fails.txt", "a,Fail,new\nb,UnexpectedImprovement(Pass),0.1"), Strings{});
  for (const char* line : {"a{2,}?", "(?i)a", "(?:a|b)+", "(?P<n>a)", "[]a[:digit:]]", "\\p{L}\\.\\{", "a}", "f(1, 2)"})
    EXPECT_EQ(deqp_findings("flakes.txt", line), Strings{}) << line;
}

TEST(ForeignList, DeqpRunnerKeepsWhiteSpaceAndCommentsInAName) {
  for (const char* line : {"a ", " a", "a # why", " # why"})
    EXPECT_EQ(deqp_findings("flakes.txt", line), Strings{"matches_nothing:2"}) << line;
  EXPECT_EQ(deqp_findings("fails.txt", "a ,Fail"), Strings{"matches_nothing:2"});
  EXPECT_EQ(deqp_findings("fails.txt", "spec@storage@2D mipmaps ,Fail"), Strings{});
  EXPECT_EQ(deqp_findings("flakes.txt", " "), Strings{"too_broad:2"});
}

TEST(ForeignList, ASkipThatSavesTheMachineIsNotNeedless) {
  for (const std::string reason : {"These exhaust all the board's memory.", "Runs out of memory", "OOM-killed",
                                   "Too much RAM", "High memory usage", "Locks up the GPU", "Reboots the board"})
    EXPECT_EQ(deqp_findings("skips.txt", "# " + reason + "\nsuite@big"), Strings{}) << reason;
  EXPECT_EQ(deqp_findings("skips.txt", "# Shared memory is not zeroed.\nsuite@zero"), Strings{"needless_skip:3"});
}

TEST(ForeignList, EachReaderRefusesEveryOtherFormat) {
  const std::string dawn = "crbug.com/1 [ win ] t [ Skip ] # why", fails = "a,Fail", patterns = "a.*";
  const std::string pytorch = R"json({"test_a (__main__.TestX)": ["", []]})json";
  const Strings others = {"SKIPS = {\n    'gfx942': ['test_a'],\n}",
                          "import os",
                          "skips:\n- a",
                          "- a",
                          "[[deqp]]",
                          "<testsuite/>",
                          R"({"test_a": 1.5})",
                          R"({"tests": ["a", "b"]})"};
  const auto expect_refusals = [&](auto read, Strings texts) {
    texts.insert(texts.end(), others.begin(), others.end());
    for (const std::string& text : texts)
      EXPECT_TRUE(mentions(input_error_of([&] { read(start_of_text("skips.txt", text)); }), {"skips.txt:1:"})) << text;
  };
  expect_refusals(read_deqp_list, {dawn, pytorch});
  expect_refusals(read_dawn_list, {fails, patterns, pytorch});
  expect_refusals(read_pytorch_list, {dawn, fails, patterns, "// why\n" + pytorch});
  EXPECT_TRUE(mentions(input_error_of([] { deqp_findings("skips.py", "a"); }), {"found a .py file"}));
}

// Takes each entry's key and the inside of its list of platforms.
ForeignList pytorch_list(const std::vector<std::pair<std::string, std::string>>& entries) {
  Strings lines;
  for (const auto& [key, platforms] : entries) lines.push_back('"' + key + R"(": ["x/y#1", [)" + platforms + "]]");
  return read_pytorch_list(start_of_text("p.json", "{" + joined(lines, ",\n") + "}"));
}

TEST(ForeignList, PyTorchDropsUnknownPlatformsAndTakesNoneForAll) {
  const ForeignList list = pytorch_list({{"test_a (m.TestX)", R"("ROCm")"},
                                         {"test_a (m.TestXCUDA)", R"("linux")"},
                                         {"test_b (m.TestX)", R"("cuda", "macos")"}});
  EXPECT_EQ(list.entries.at(0).tags, Strings{});
  EXPECT_EQ(list.entries.at(2).tags, Strings{"mac"});
  EXPECT_EQ(findings_of({list}, "pytorch"), (Strings{"too_broad:1", "shadowed:2", "matches_nothing:3"}));
}

TEST(ForeignList, APyTorchKeyCoversWhatPyTorchDisables) {
  const auto findings = [](const std::string& first, const std::string& second) {
    return findings_of({pytorch_list({{first, ""}, {second, ""}})}, "pytorch");
  };
  EXPECT_EQ(findings("test_a (m.TestX)", "test_a_cuda_float32 (n.TestXCUDA)"), Strings{"shadowed:2"});
  EXPECT_EQ(findings("test_a (m.TestX)", "test_a_cuda (m.TestXCUDA)"), Strings{});
  EXPECT_EQ(findings("test_a (m.TestX)", "test_ab (m.TestX)"), Strings{});
  EXPECT_EQ(findings("test_* (m.TestX)", "test_a (m.TestX)"), Strings{"matches_nothing:1"});
  EXPECT_EQ(findings("test_a (m.*CUDA)", "test_a (m.TestXCUDA)"), Strings{"matches_nothing:1"});
  EXPECT_EQ(findings("test_a m.TestX", "test_a (m.TestY)"), (Strings{"too_broad:1", "shadowed:2"}));
  EXPECT_EQ(findings("test_a ()", "test_a (m.TestY)"), (Strings{"too_broad:1", "shadowed:2"}));
}

}  // namespace
}  // namespace attest
