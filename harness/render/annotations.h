#pragma once

#include "render/summary.h"

// GitHub Actions reads commands from a step's output, and shows some of them on the run and the pull request.
namespace attest {

struct Annotation {
  bool is_error = true;  ///< Or else a warning.
  std::string title;
  std::string message;
};

/// One for each thing that keeps the run from being green.
std::vector<Annotation> annotations_of(const Summary& summary);

/// One line each. GitHub shows ten errors and ten warnings of a step, so the tenth counts the rest.
std::string workflow_commands(const std::vector<Annotation>& annotations);

/// The text with what the runner would take for a command made harmless. JSON keeps its meaning.
std::string without_workflow_commands(std::string_view text);

}  // namespace attest
