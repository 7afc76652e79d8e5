#include <regex>

#include "base/format.h"
#include "support/sandbox.h"

namespace attest {
namespace {

struct Block {
  std::string language;
  Strings lines;
};

std::vector<Block> blocks_of(const Path& page) {
  std::vector<Block> blocks;
  bool inside = false;
  for (const std::string& line : split(read_bytes(page), '\n')) {
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) blocks.push_back({line.substr(3)});
    } else if (inside) {
      blocks.back().lines.push_back(line);
    }
  }
  return blocks;
}

std::vector<Path> manual_pages() {
  std::vector<Path> pages = files_under(source_path("docs"), {".md"});
  pages.insert(pages.end(), {source_path("README.md"), source_path("CONTRIBUTING.md"), source_path("CHANGELOG.md"),
                             source_path("kernels/mutants/README.md")});
  return pages;
}

// "..." stands for any text. Decimals and a lane's description differ between machines; counts do not.
std::regex pattern_of(std::string shown) {
  shown = std::regex_replace(shown, std::regex(R"(\(cpu x86_64[^)]*\)|\d+\.\d+(e[+-]\d+)?)"), "...");
  shown = std::regex_replace(shown, std::regex(R"([\^$\\.*+?()[\]{}|])"), R"(\$&)");
  return std::regex(std::regex_replace(shown, std::regex(R"(\\\.\\\.\\\.)"), ".*"));
}

class Docs : public Sandbox {
 protected:
  /// A command, and some of the lines that it prints.
  struct Step {
    std::string command;
    Strings shown;

    int status() const {
      if (contains(command, "# exits ")) return command.back() - '0';
      return std::ranges::any_of(shown, [](const std::string& line) { return line.starts_with("FAILED"); }) ? 1 : 0;
    }
  };

  // A block that starts with "# NAME.EXT" is that file.
  void write_files_of(const std::string& page) const {
    for (const Block& block : blocks_of(source_path(page))) {
      if (std::regex_match(block.lines.at(0), std::regex(R"(# \S+\.\w+)")))
        write(block.lines[0].substr(2), joined(block.lines, "\n") + "\n");
    }
  }

  static std::vector<Step> steps_of(const std::string& page) {
    std::vector<Step> steps;
    for (const Block& block : blocks_of(source_path(page))) {
      for (const std::string& line : block.language == "console" ? block.lines : Strings()) {
        if (line.starts_with("$ "))
          steps.push_back({line.substr(2)});
        else if (!line.empty() && line != "...")
          steps.back().shown.push_back(line);
      }
    }
    return steps;
  }

  void follow(const std::string& page) const {
    write_files_of("README.md");
    write_files_of(page);
    const std::vector<Step> steps = steps_of(page);
    ASSERT_FALSE(steps.empty());
    std::string script;
    for (size_t i = 0; i < steps.size(); ++i)
      script += formatted("{{ {0}\n}} >.said{1} 2>&1; echo $? >.status{1}\n", steps[i].command, i);
    write(".script", script);
    expect_status(0, "bash .script");
    for (size_t i = 0; i < steps.size(); ++i) {
      const Strings said = split(read(formatted(".said{}", i)), '\n');
      SCOPED_TRACE(steps[i].command + "\n" + joined(said, "\n"));
      ASSERT_EQ(std::stoi(read(formatted(".status{}", i))), steps[i].status());
      auto next = said.begin();
      for (const std::string& shown : steps[i].shown) {
        const std::regex pattern = pattern_of(shown);
        next = std::find_if(next, said.end(), [&](const std::string& line) { return std::regex_match(line, pattern); });
        ASSERT_NE(next, said.end()) << "It did not print: " << shown;
      }
    }
  }

  static bool has_dashboard() { return exists(build_path("share/attest/dashboard/index.html")); }
};

TEST_F(Docs, TheReadmeWorksAsShown) {
  if (!has_dashboard()) GTEST_SKIP() << "the dashboard's page is not built";
  follow("README.md");
}

class DocsPage : public Docs, public testing::WithParamInterface<const char*> {};

TEST_P(DocsPage, WorksAsShown) { follow(formatted("docs/{}.md", GetParam())); }

INSTANTIATE_TEST_SUITE_P(Manual, DocsPage,
                         testing::Values("running", "functions", "serving", "quantised", "domain", "frameworks",
                                         "cases", "files", "expectations", "history", "parity"),
                         [](const auto& page) { return std::string(page.param); });

TEST_F(Docs, TheGuideToGatingWorksAsShown) { follow("docs/guides/gate-ci.md"); }
TEST_F(Docs, TheGuideToReproducingWorksAsShown) { follow("docs/guides/reproduce-a-failure.md"); }
TEST_F(Docs, TheGuideToAuditingWorksAsShown) { follow("docs/guides/audit-skips.md"); }

TEST_F(Docs, TheGuideToTheNightlyWorksAsShown) {
  if (!has_dashboard()) GTEST_SKIP() << "the dashboard's page is not built";
  follow("docs/guides/run-the-nightly.md");
}

TEST_F(Docs, TheGuideToBackendsWorksAsShown) {
  if (!runs_heavy_tests()) GTEST_SKIP() << "it compiles the SDK; run by `tools/dev test --full`";
  follow("docs/guides/add-a-backend.md");
}

// The reference pages' commands need a GPU or the reader's own files, so they are only parsed.
TEST_F(Docs, EveryOtherCommandHasItsFlags) {
  const std::regex call(R"(^(?:build/bin/)?attest ([a-z]+(?: add| prune| show| forget)?)(.*?)(?: -- .*| +#.*)?$)"),
      flag(R"( --[a-z-]+)");
  size_t checked = 0;
  for (const Path& page : manual_pages()) {
    for (const Block& block : blocks_of(page)) {
      for (const std::string& line : block.language == "sh" ? block.lines : Strings()) {
        std::smatch parts;
        if (!std::regex_match(line, parts, call)) continue;
        const std::string help = expect_status(0, "attest " + parts.str(1) + " --help");
        const std::string rest = std::regex_replace(parts.str(2), std::regex("'[^']*'"), "");
        for (std::sregex_iterator each(rest.begin(), rest.end(), flag), end; each != end; ++each, ++checked)
          EXPECT_TRUE(contains(help, each->str() + " ")) << page << ": " << line;
      }
    }
  }
  EXPECT_GT(checked, 20);
}

TEST_F(Docs, EveryLinkLeadsSomewhere) {
  const std::regex link(R"(\]\((?!https?:)([^)#]*)#?([^)]*)\))");
  for (const Path& page : manual_pages()) {
    const std::string text = read_bytes(page);
    for (std::sregex_iterator each(text.begin(), text.end(), link), end; each != end; ++each) {
      const Path target = each->str(1).empty() ? page : page.parent_path() / each->str(1);
      ASSERT_TRUE(exists(target)) << page << ": " << each->str();
      if (each->str(2).empty()) continue;
      std::string headings = lowercase(read_bytes(target));
      std::erase_if(headings, [](char c) { return contains("`,'", std::string(1, c)); });
      std::ranges::replace(headings, ' ', '-');
      EXPECT_TRUE(contains(headings, "#-" + each->str(2) + "\n")) << page << ": " << each->str();
    }
  }
}

}  // namespace
}  // namespace attest
