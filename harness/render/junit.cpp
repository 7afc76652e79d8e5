#include "render/junit.h"

#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>

#include "base/format.h"
#include "base/secrets.h"
#include "render/terminal.h"
#include "results/status.h"

namespace attest {
namespace {

using Tree = boost::property_tree::ptree;

struct Suite {
  Tree tree;
  std::map<std::string, int> counts;

  /// `kind` is the child element that says how the test ended; empty for a pass.
  void add(const std::string& lane, const std::string& name, double seconds, const std::string& kind,
           const std::string& message, const std::string& details = "") {
    Tree& test = tree.add_child("testcase", {});
    test.put("<xmlattr>.classname", printable(lane));
    test.put("<xmlattr>.name", printable(name));
    test.put("<xmlattr>.time", formatted("{:.4f}", seconds));
    if (!kind.empty())
      test.add(kind, printable(redacted(details))).put("<xmlattr>.message", printable(first_line(redacted(message))));
    ++counts[kind];
  }

  void finish(const std::string& name, Tree& root) {
    tree.put("<xmlattr>.name", printable(name));
    tree.put("<xmlattr>.tests", tree.count("testcase"));
    tree.put("<xmlattr>.failures", counts["failure"]);
    tree.put("<xmlattr>.errors", counts["error"]);
    tree.put("<xmlattr>.skipped", counts["skipped"]);
    root.add_child("testsuites.testsuite", {}).swap(tree);
  }
};

void add_result(Suite& suite, const Report& report, const Result& result) {
  const auto add = [&](const std::string& kind, const std::string& message, const std::string& details = "") {
    suite.add(result.lane, result.case_id, result.seconds, kind, message, details);
  };
  const std::string what = name_of(result.outcome) + ": " + result.message;
  switch (result.verdict) {
    case Verdict::new_failure:
      return add("failure", what, describe_result(report, result));
    case Verdict::unexpected_pass:
      return add("failure", "unexpected pass under rule " + result.rule, describe_result(report, result));
    case Verdict::missing:
      return add("error", what);
    case Verdict::known:
      return add("skipped", formatted("known ({}, {}) {}", result.rule, result.issue, what));
    case Verdict::ok:
      return add(result.outcome == Outcome::pass ? "" : "skipped", what);
  }
}

}  // namespace

std::string to_junit(const Report& report) {
  Tree root;
  root.put("testsuites.<xmlattr>.name", "attest");
  for (const Lane& lane : report.lanes) {
    Suite suite;
    for (const Result& result : report.results) {
      if (result.lane == lane.name) add_result(suite, report, result);
    }
    suite.finish(lane.name, root);
  }
  Suite own;
  for (const auto& [name, problems] :
       {std::pair{"infrastructure", infrastructure_problems(report)}, {"coverage", coverage_gaps(report)}}) {
    if (!problems.empty()) own.add("attest", name, 0, "error", problems.front(), joined(problems, "\n"));
  }
  if (!own.tree.empty()) own.finish("attest", root);
  std::ostringstream xml;
  write_xml(xml, root, boost::property_tree::xml_writer_make_settings<std::string>(' ', 1));
  return xml.str();
}

}  // namespace attest
