#include "support/sandbox.h"

namespace attest {
namespace {

using Completion = Sandbox;

TEST_F(Completion, BashOffersCommandsFlagsAndTheirValues) {
  write("tab.sh",
        "source <(attest completion bash)\nCOMP_WORDS=(attest \"$@\") COMP_CWORD=$#\n_attest attest\necho "
        "\"${COMPREPLY[*]}\"");
  const TextMap offered = {{"s", "shrink selftest summary"},
                           {"expect ''", "add prune"},
                           {"expect add --iss", "--issue"},
                           {"run sm", "smoke"},
                           {"run --backend torch-cpu-f", "torch-cpu-flash"},
                           {"run --oracle ''", "auto cpu gpu"},
                           {"run --profile t", "tf32"},
                           {"run --json n", "nightly"},
                           {"run --out ''", ""},
                           {"no-such ''", ""}};
  for (const auto& [typed, words] : offered) EXPECT_EQ(expect_status(0, "bash tab.sh " + typed), words + "\n");
}

TEST_F(Completion, FishOffersThemToo) {
  if (shell("command -v fish").status != 0) GTEST_SKIP() << "there is no fish";
  EXPECT_EQ(
      expect_status(0, R"(fish --no-config -c 'attest completion fish | source; complete -C "attest run --oracle "')"),
      "auto\ncpu\ngpu\n");
}

TEST_F(Completion, ZshOffersThemToo) {
  if (shell("command -v zsh").status != 0) GTEST_SKIP() << "there is no zsh";
  write("tab.zsh",
        "zmodload zsh/zpty\nzpty z zsh -f\nzpty -w z 'source <(attest completion zsh)'\n"
        "zpty -w z $'attest li\\tsmo\\t| wc -l; exit'\nzpty -r z");
  EXPECT_TRUE(mentions(expect_status(0, "HOME=$PWD TERM=vt100 timeout 60 zsh -f tab.zsh"), {"348"}));
}

}  // namespace
}  // namespace attest
