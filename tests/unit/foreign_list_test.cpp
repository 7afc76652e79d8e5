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
t:b [Failure]
crbug.com/5 [ beos ] t:c [ Failure ]
crbug.com/6 [ amd ] t:d [ Failure ]
crbug.com/6 [ intel ] t:d [ Failure ]
crbug.com/6 [ nvidia-0x1 ] t:d [ Failure ]
)"));
  ASSERT_EQ(list.entries.size(), 9);
  EXPECT_EQ(list.entries[1].test, "t:a:size=[4,4]");
  EXPECT_EQ(list.entries[3].issues, (Strings{"crbug.com/3", "b/4"}));
  EXPECT_EQ(findings_of({list}, "dawn"),
            (Strings{"placeholder_issue:5", "shadowed:5", "conflicting:7", "needless_skip:7", "missing_issue:8",
                     "matches_nothing:9", "every_vendor:10"}));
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
      read("a-fails.txt", "dEQP.a.one,Fail\nspec@x@f(1, 2),Crash,0.5\ndEQP.b,Fail\n \ndEQP.c,Timeout\n");
  ASSERT_EQ(fails.entries.size(), 4);
  EXPECT_EQ(fails.entries[1].test, "spec@x@f(1, 2)");
  EXPECT_EQ(findings_of({fails, read("a-flakes.txt", "dEQP.b\n"),
                         read("a-skips.txt", "dEQP.a.*\n# Times out: x/y#3\ndEQP.z\n")},
                        "deqp"),
            (Strings{"shadowed:2", "conflicting:4", "missing_issue:6", "needless_skip:2"}));
  EXPECT_TRUE(mentions(input_error_of([&] { read("a-fails.txt", "dEQP.a"); }), {"a-fails.txt:2:", "TEST,RESULT"}));
  for (const char* row : {"dEQP.a;Fail", "dEQP.a\tCrash\t0.5", R"("dEQP.a","Fail")", "Fail,dEQP.a", "dEQP.a,Fail,new"})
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
            (Strings{"issue_closed:2", "shadowed:3", "placeholder_issue:5", "matches_nothing:5"}));
}

}  // namespace
}  // namespace attest
