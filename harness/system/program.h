#pragma once

#include <string>
#include <vector>

namespace attest {

struct ProgramOutput {
  int status = 0;  ///< 128 + N after signal N.
  std::string out;
  std::string err;
};

/// Runs a program from PATH to its end, with no shell between. Throws std::system_error if it cannot start.
ProgramOutput run_program(std::vector<std::string> command, const std::string& input = "");

/// Null-terminated, as exec wants them.
std::vector<char*> pointers_to(std::vector<std::string>& words);

}  // namespace attest
