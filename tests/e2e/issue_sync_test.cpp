#include "base/format.h"
#include "support/sandbox.h"

namespace attest {
namespace {

class IssueSync : public Sandbox {
 protected:
  void cite(const Strings& issues) const {
    std::string rules = "version: 1\nrules:\n";
    for (size_t i = 0; i < issues.size(); ++i)
      rules += formatted("- {{id: r{0}, when: lane == 'l{0}', expect: error, issue: '{1}'}}\n", i, issues[i]);
    write("expectations/r.yaml", rules);
  }

  std::string sync(int status, const std::string& variables = "") const {
    write("requests.txt", "");
    return expect_status(status, "env -u GH_TOKEN -u GITHUB_TOKEN -u GH_ENTERPRISE_TOKEN -u GITHUB_ENTERPRISE_TOKEN " +
                                     variables +
                                     " python3 $SOURCE/tests/mock_github.py attest audit --cases smoke --sync "
                                     "--issue-cache cache.json");
  }
};

TEST_F(IssueSync, GoneMeansDeletedOnlyIfGitHubSaysSo) {
  cite({"a/b#1", "a/b#10"});
  EXPECT_TRUE(mentions(sync(3, "MOCK_STATUS=410"), {"status 410"}));
  EXPECT_TRUE(mentions(sync(0), {"a/b#10 does not exist"}));
  cite({"a/b#5"});
  EXPECT_TRUE(mentions(sync(1), {"a/b#5 was deleted"}));
}

TEST_F(IssueSync, AClosedIssueStaysClosedWhenItCannotBeRead) {
  cite({"a/b#2"});
  EXPECT_TRUE(mentions(sync(3, "MOCK_STATUS=403"), {"forbids reading 1 issue"}));
  sync(1);
  for (const std::string status : {"403", "404", "410"})
    EXPECT_TRUE(mentions(sync(1, "MOCK_STATUS=" + status), {"a/b#2 was closed"}));
}

TEST_F(IssueSync, EachServerGetsItsOwnIssuesAndItsOwnToken) {
  cite({"https://git.example.org/a/b/issues/2", "a/b#3", "https://github.com/a/b/issues/2",
        "https://other.example.org/a/b/issues/5"});
  const std::string enterprise = "MOCK_SERVER=https://git.example.org ";
  EXPECT_TRUE(mentions(sync(1, enterprise + "GITHUB_TOKEN=ours"),
                       {"git.example.org/a/b/issues/2 was closed", "a/b#3 was merged", "2 problems"}));
  EXPECT_EQ(read("requests.txt"),
            "/repos/a/b/issues/2 200 Bearer ours\n/repos/a/b/issues/3 200 Bearer ours\n"
            "/public/repos/a/b/issues/2 200 None\n");
  sync(1, enterprise + "GH_ENTERPRISE_TOKEN=ours GH_TOKEN=theirs");
  EXPECT_TRUE(mentions(read("requests.txt"), {"/3 304 Bearer ours", "/public/repos/a/b/issues/2 200 Bearer theirs"}));
}

}  // namespace
}  // namespace attest
