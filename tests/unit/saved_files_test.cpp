#include "base/encoding.h"
#include "base/yaml.h"
#include "results/json.h"
#include "results/lane_file.h"
#include "suites/ingest.h"
#include "support/checks.h"
#include "system/scratch.h"

namespace attest {
namespace {

Report report_in(const std::string& text) { return parse_report(start_of_text("r.json", decode_text(text))); }

constexpr const char* clean_report =
    R"({"version": 1, "run": {"rounds": 1000, "spot_check": true}, "lanes": [{"name": "A", "platform": "cuda"}], "results": [
{"case": "sdpa", "lane": "A", "outcome": "mismatch", "verdict": "known", "seconds": 0.25, "route": ["mask"]}]})";

TEST(SavedFiles, AnotherEncodingIsRefusedWithItsLine) {
  EXPECT_TRUE(
      mentions(input_error_of([] { decode_text("a: 1\n# caf\xe9\n", "c.yaml"); }), {"c.yaml:2:", "save it as UTF-8"}));
  EXPECT_TRUE(mentions(input_error_of([] { decode_text(std::string("a\0:\0", 4), "c.yaml"); }),
                       {"c.yaml:1:", "save it as UTF-8"}));
  EXPECT_EQ(decode_damaged_text("caf\xc3\r\nnext"), "caf\nnext");
}

TEST(SavedFiles, AReportIsTheSameInUtf16) {
  EXPECT_EQ(to_json(report_in(encode_like(clean_report, std::string("\xfe\xff\0\r\0\n", 6)))),
            to_json(report_in(clean_report)));
}

TEST(SavedFiles, AReportWithARepeatedKeyOrAnImpossibleNumberIsRefused) {
  const auto error_with = [](const std::string& before, const std::string& added) {
    std::string text = clean_report;
    return input_error_of([&] { report_in(text.insert(text.find(before), added)); });
  };
  EXPECT_TRUE(mentions(error_with("\"seconds\"", R"("outcome": "pass", )"), {"r.json:2:", "'outcome' is repeated"}));
  EXPECT_TRUE(mentions(error_with("\"results\"", R"("results": [], )"), {"r.json:1:", "'results' is repeated"}));
  for (const std::string number : {"1e300", "1.5", "\"nan\""})
    EXPECT_TRUE(mentions(error_with("\"rounds\"", "\"shard_count\": " + number + ", "), {"expected a whole number"}));
}

TEST(SavedFiles, InvalidJsonIsRefusedWithItsCause) {
  const TextMap causes = {{"```json\n{}", "code fence"},
                          {"{\"a\": [1,\n]}", "the comma before"},
                          {"{\"a\": NaN}", "no such number"},
                          {"// mine\n{}", "no comments"}};
  for (const auto& [text, cause] : causes) EXPECT_TRUE(mentions(input_error_of([&] { report_in(text); }), {cause}));
}

TEST(SavedFiles, AnUnclosedQuoteDoesNotSwallowTheRestOfAFile) {
  const Location file = start_of_text("r.yaml", "a: 1\nreason: 'it is\nb: 2\n");
  EXPECT_TRUE(mentions(input_error_of([&] { parse_yaml(file); }), {"r.yaml:2:", "is not closed"}));
}

TEST(SavedFiles, JUnitIsTheSameInAnyCaseAndRefusesARepeatedAttribute) {
  const TestFile file = read_junit(start_of_text(
      "j.xml", "<TestSuite><TestCase ClassName='S' Name='T'><Failure Message='No'/></TestCase></TestSuite>"));
  const TestRecord& test = file.tests.at(0);
  EXPECT_EQ(test.suite + test.name + test.message, "STNo");
  EXPECT_EQ(test.outcome, Outcome::mismatch);
  const Location twice =
      start_of_text("j.xml", "<testsuite><testcase name='t' status='run' status='fail'/></testsuite>");
  EXPECT_TRUE(mentions(input_error_of([&] { read_junit(twice); }), {"j.xml:1:44:", "duplicate attribute"}));
}

TEST(SavedFiles, ALaneFileMayHaveAllThatBackendsPrints) {
  const ScratchFolder scratch;
  write_file_atomically(scratch.path() / "lanes.json",
                        R"([{"name": "a", "platform": "cuda", "arch": "sm90", "gpus": 8, "idle_gpus": [], "wrap": "env",
      "settings": {"numerics.tf32": "true"}, "supports": "q_len > 1", "available": true}])");
  EXPECT_EQ(read_lanes(scratch.path() / "lanes.json", lane_vocabulary({}, {})).lanes.at(0).facts.arch, "sm90");
}

}  // namespace
}  // namespace attest
