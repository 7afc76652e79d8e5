#pragma once

#include "results/report.h"

// What comes before and after a script's calls.
namespace attest {

/// It ends the opening comment of each script.
constexpr const char* script_remark = "The script exits 1 if the fault shows.";

std::string opening_comment(const Lane& lane, const Result& seen);

/// A module of attest_function, without its docstring.
std::string module_source(const std::string& name);

/// A script in which `statements` call the lane's kernel as `attention`, use the functions of the module `checks`, and
/// add to `faults`.
std::string torch_frame(const Lane& lane, const Result& seen, const std::string& checks, const std::string& statements);

/// The same for a function that takes the arrays of another library.
std::string array_frame(const Lane& lane, const Result& seen, const std::string& library,
                        const std::string& statements);

}  // namespace attest
