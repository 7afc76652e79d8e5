#include "support/sandbox.h"

#include <sys/wait.h>

#include "base/format.h"
#include "results/json.h"

namespace attest {

namespace fs = std::filesystem;

void Sandbox::SetUp() {
  std::string name = fs::temp_directory_path() / "attest tést XXXXXX";
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  folder = name;
  fs::copy(source_path("tests/kernels"), folder);
  if (shell("python3 -c \"import importlib.util as u; assert u.find_spec('torch')\"").status != 0)
    GTEST_SKIP() << "python3 has no torch";
}

void Sandbox::TearDown() { fs::remove_all(folder); }

Ran Sandbox::shell(const std::string& command) const {
  const std::string script =
      formatted("cd {} && export PATH={}:\"$PATH\" SOURCE={} XDG_STATE_HOME=\"$PWD/.state\" && exec 2>&1 && {}",
                shell_quoted(folder.string()), shell_quoted(build_path("bin").string()),
                shell_quoted(source_path("").string()), command);
  std::FILE* pipe = popen(script.c_str(), "r");  // NOLINT(bugprone-command-processor): tests type what users type.
  Ran ran;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) ran.output += static_cast<char>(c);
  const int status = pclose(pipe);
  ran.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return ran;
}

std::string Sandbox::expect_status(int status, const std::string& command) const {
  const Ran ran = shell(command);
  EXPECT_EQ(ran.status, status) << command << "\n" << ran.output;
  return ran.output;
}

void Sandbox::write(const std::string& name, const std::string& content) const {
  create_directories((folder / name).parent_path());
  write_file_atomically(folder / name, content);
}

void Sandbox::write_seeded_cases(int count) const {
  std::string cases = "version: 1\ndefaults: {q_len: 2, kv_len: 2, head_dim: 4}\ncases:\n";
  for (int seed = 1; seed <= count; ++seed) cases += formatted("- {{seed: {}}}\n", seed);
  write("c.yaml", cases);
}

std::string Sandbox::read(const std::string& name) const { return read_text_file(folder / name).source->text; }

Report Sandbox::report(const std::string& out) const { return read_report(folder / out); }

std::vector<Outcome> Sandbox::outcomes(const std::string& out) const {
  std::vector<Outcome> all;
  for (const Result& result : report(out).results) all.push_back(result.outcome);
  return all;
}

}  // namespace attest
