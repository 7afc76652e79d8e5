#include "protocol/json_fields.h"
#include "support/sandbox.h"

namespace attest {
namespace {

class TestSkips : public Sandbox {
 protected:
  // Simulated lanes: each is pytest here, told which GPU to pretend.
  void ingest_lanes() const {
    write("test_x.py", R"(import os, unittest, pytest
ARCH = os.environ["ARCH"]

@unittest.skipIf(ARCH == "gfx1101", "skipIfRocm: no flash on Navi")
class Flash(unittest.TestCase):
    def test_forward(self): pass

@pytest.mark.skip("broken, see https://github.com/owner/repo/issues/7.")
def test_broken(): pass

def test_runs(): pass

@pytest.mark.xfail(reason="drifts")
def test_drifts(): assert False
)");
    for (const std::string arch : {"gfx942", "gfx1101"}) {
      expect_status(0, "ARCH=" + arch +
                           " pytest test_x.py --junitxml r.xml -o junit_family=xunit1 && attest ingest r.xml --out " +
                           arch + " --lane " + arch + R"( --as "$SOURCE/examples/lanes/rocm.yaml")");
    }
  }

  // Each as "PLACE MESSAGE".
  Strings findings(const std::string& kind) const {
    Strings found;
    const Json audit = Json::parse(read("audit.json"));
    for (const Json& finding : audit.at("findings")) {
      if (finding.at("kind") == kind)
        found.push_back(Path(finding.value("where", "")).filename().string() + " " +
                        finding.at("message").get<std::string>());
    }
    return found;
  }
};

TEST_F(TestSkips, TheAuditReadsASuitesOwnReasons) {
  ingest_lanes();
  write("issues.json",
        R"({"version": 1, "issues": {"owner/repo#7": {"state": "closed", "checked": "2026-01-01T00:00:00Z"}}})");
  expect_status(1, "attest audit gfx942 gfx1101 --issue-cache issues.json --json > audit.json");
  ASSERT_EQ(findings("skipped_everywhere").size(), 1);
  EXPECT_TRUE(mentions(findings("skipped_everywhere")[0], {"test_x.py:8 No lane runs 1 test", "broken"}));
  ASSERT_EQ(findings("issue_closed").size(), 1);
  EXPECT_TRUE(mentions(findings("issue_closed")[0], {"test_x.py:8 "}));
  ASSERT_EQ(findings("arch_list").size(), 1);
  EXPECT_TRUE(mentions(findings("arch_list")[0], {"no flash on Navi", "caps.flash"}));
  ASSERT_EQ(findings("missing_issue").size(), 2);
  EXPECT_TRUE(
      mentions(joined(findings("missing_issue"), "\n"), {"test_x.py:13 ", "expects to fail with \"drifts\"", "Navi"}));
  EXPECT_TRUE(mentions(expect_status(0, "attest audit gfx1101"), {"3 skipped tests (1 skip, 1 skipIfRocm, 1 xfail)"}));
  EXPECT_FALSE(contains(expect_status(0, "attest audit gfx1101"), "skipped_everywhere"));
}

TEST_F(TestSkips, AModuleThatAnotherLaneRunsIsNotSkippedEverywhere) {
  write("test_any.py", "def test_any(): pass\n");
  write("test_gpu.py",
        "import os, pytest\nif os.environ['LANE'] == 'cpu': pytest.skip('no GPU', allow_module_level=True)\n"
        "def test_gpu(): pass\n@pytest.mark.skip('see KERN-7')\ndef test_tracked(): pass\n");
  expect_status(0,
                "for lane in cpu gpu; do LANE=$lane pytest test_any.py test_gpu.py --junitxml r.xml && "
                "attest ingest r.xml --lane $lane --out $lane; done; attest audit cpu gpu --json > audit.json");
  EXPECT_EQ(findings("missing_issue"),
            Strings{"test_gpu.py:2 No issue or rule tracks 1 test that the suite skips with \"no GPU\"."});
  ASSERT_EQ(findings("skipped_everywhere").size(), 1);
  EXPECT_TRUE(mentions(findings("skipped_everywhere")[0], {"KERN-7"}));
}

TEST_F(TestSkips, ACopyThatPyTorchMakesForAnotherDeviceIsNoFinding) {
  write("test_copies.py",
        "import os, pytest\ndef test_any(): pass\n"
        "def test_flash_cpu(): pytest.skip('no flash' if os.environ['LANE'] == 'cpu' else 'Only runs on cuda')\n");
  expect_status(0,
                "for lane in cpu gpu; do LANE=$lane pytest test_copies.py --junitxml r.xml && "
                "attest ingest r.xml --lane $lane --out $lane; done; attest audit cpu gpu --json > audit.json");
  EXPECT_EQ(findings("missing_issue"), Strings());
  EXPECT_EQ(findings("skipped_everywhere"), Strings());
}

TEST_F(TestSkips, GoogleTestGivesThePlaceInEitherFormat) {
  for (const std::string format : {"xml", "json"}) {
    expect_status(0, shell_quoted(build_path("tests/polluted_suite").string()) +
                         " --gtest_filter='Arch.*' --gtest_output=" + format + ":r." + format + "; attest ingest r." +
                         format);
    const Report ingested = report();
    const Result* skip = ingested.find("Arch::IsSkipped", "tests");
    EXPECT_TRUE(mentions(skip->where, {"polluted_test.cpp:"}));
    EXPECT_EQ(skip->route, Strings{"GTEST_SKIP"});
    EXPECT_FALSE(contains(skip->message, ".cpp"));
  }
}

}  // namespace
}  // namespace attest
