#include "render/annotations.h"

#include "base/format.h"
#include "base/secrets.h"
#include "render/terminal.h"

namespace attest {
namespace {

constexpr size_t max_of_a_level = 10;
constexpr size_t max_title = 200;
constexpr size_t max_message = 4000;

std::string escaped(std::string_view text, std::string_view special) {
  std::string line;
  for (const char c : printable(text)) line += contains(special, {&c, 1}) ? formatted("%{:02X}", c) : std::string{c};
  return line;
}

// The command to rerun comes last, so it is the middle that goes.
std::string shortened(const std::string& text) {
  if (text.size() <= max_message) return text;
  return text.substr(0, max_message / 2) + "\n[...]\n" + text.substr(text.size() - max_message / 2);
}

std::string command_for(const Annotation& annotation) {
  return formatted("::{} title={}::{}\n", annotation.is_error ? "error" : "warning",
                   escaped("attest: " + redacted(annotation.title).substr(0, max_title), "%\n:,"),
                   escaped(trimmed(shortened(redacted(annotation.message))), "%\n"));
}

}  // namespace

std::vector<Annotation> annotations_of(const Summary& summary) {
  std::vector<Annotation> annotations;
  for (const std::string& problem : summary.infrastructure) annotations.push_back({true, "Infrastructure", problem});
  for (const Group* group : summary.failures) {
    annotations.push_back({true, formatted("{} on {}", counted(group->cases.size(), "new failure"), group->lane),
                           describe_group(summary.report, *group)});
  }
  for (const auto& passes : summary.unexpected_passes) {
    annotations.push_back({true, formatted("{} under {}", counted(passes.size(), "passing case"), passes[0]->rule),
                           describe_result(summary.report, *passes[0])});
  }
  for (const std::string& gap : summary.lost_coverage) annotations.push_back({true, "Lost coverage", gap});
  return annotations;
}

std::string workflow_commands(const std::vector<Annotation>& annotations) {
  std::string text;
  for (const bool is_error : {true, false}) {
    const size_t count = std::ranges::count(annotations, is_error, &Annotation::is_error);
    const size_t shown = count > max_of_a_level ? max_of_a_level - 1 : count;
    size_t written = 0;
    for (const Annotation& annotation : annotations) {
      if (annotation.is_error == is_error && written++ < shown) text += command_for(annotation);
    }
    if (shown < count) text += command_for({is_error, formatted("{} more", count - shown), "The report has them all."});
  }
  return text;
}

// The runner takes "::" after any white space at the start of a line, and "##[" anywhere.
std::string without_workflow_commands(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  bool is_blank_so_far = true;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (is_blank_so_far && text.substr(i).starts_with("::")) safe += "> ";
    if (c == '[' && safe.ends_with("##"))
      safe += "\\u005b";
    else
      safe += c;
    const auto byte = static_cast<unsigned char>(c);
    is_blank_so_far = c == '\n' || c == '\r' || (is_blank_so_far && (byte <= ' ' || byte >= 0x80));
  }
  return safe;
}

}  // namespace attest
