#include "fuzz/targets.h"
#include "support/checks.h"

namespace attest {
namespace {

TEST(FuzzCorpus, NoSeedAndNoEarlierFindingBreaksItsParser) {
  for (const auto& [name, target] : fuzz_targets()) {
    size_t count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(source_path("tests/fuzz/corpus/" + name))) {
      EXPECT_NO_THROW(target(read_bytes(entry.path()))) << entry.path();
      ++count;
    }
    EXPECT_GT(count, 0) << name;
  }
}

}  // namespace
}  // namespace attest
