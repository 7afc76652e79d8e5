#include "render/annotations.h"

#include "support/checks.h"

namespace attest {
namespace {

TEST(Annotations, AreOneLineEachAndNoMoreThanGitHubShows) {
  EXPECT_EQ(workflow_commands({{false, "a,file=x::b", "50%\r\n::error::c"}}),
            "::warning title=attest%3A a%2Cfile=x%3A%3Ab::50%25\\x0d%0A::error::c\n");
  const Strings lines = split(trimmed(workflow_commands(std::vector<Annotation>(25, {true, "t", "m"}))), '\n');
  ASSERT_EQ(lines.size(), 10);
  EXPECT_TRUE(mentions(lines.back(), {"16 more"}));
}

TEST(Annotations, AreRedactedBeforeTheyAreShortened) {
  const std::string token = std::string(" ghp_") + "MadeUp1MadeUp1MadeUp1MadeUp1MadeUp1M ";
  const std::string title = std::string(180, '.') + token;
  const std::string message = std::string(1980, '.') + token + std::string(3000, '.');
  EXPECT_FALSE(contains(workflow_commands({{true, title, message}}), "MadeUp"));
}

}  // namespace
}  // namespace attest
