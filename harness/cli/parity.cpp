#include "base/format.h"
#include "cli/execute.h"
#include "cli/output_folder.h"
#include "lanes/required_lanes.h"
#include "lanes/trust.h"
#include "parity/page.h"
#include "results/files.h"
#include "results/json.h"
#include "results/status.h"
#include "results/verdicts.h"
#include "system/lock.h"

namespace attest {
namespace {

constexpr std::array output_names = {"parity.json", "report.json"};

struct ParityFlags {
  SelectionFlags selection;
  LaneFlags lanes;
  RuleFlags rules;
  PageFlags page;
  std::string golden;
  std::string out = "attest-out/parity";
  bool bitwise = false;
  bool bless = false;
};

Golden open_golden(const ParityFlags& flags) {
  const Path path = flags.golden;
  for (const char* name : output_names) {
    if (weakly_canonical(absolute(path)) == weakly_canonical(absolute(Path(flags.out) / name)))
      throw InputError(formatted("--golden {}: --out would overwrite it", flags.golden));
  }
  if (exists(path)) return read_golden(path);
  if (!flags.bless) throw InputError(formatted("--golden {}: no such file; --bless creates it", flags.golden));
  if (path.has_parent_path() && !is_directory(path.parent_path()))
    throw InputError(formatted("--golden {}: expected a file in a folder that exists", flags.golden));
  return Golden{path};
}

// Refuses bad flags or a bad golden file now, not after the run.
void check_input(const ParityFlags& flags, size_t lanes) {
  if (!flags.golden.empty())
    open_golden(flags);
  else if (flags.bless)
    throw InputError("--bless needs --golden FILE");
  else if (lanes < 2)
    throw InputError("parity needs two lanes, or --golden FILE");
}

ParityReport compare(const ParityFlags& flags, const Report& report) {
  if (flags.golden.empty()) return compare_lanes(report, flags.bitwise);
  const Descriptor lock = lock_folder_of(flags.golden);  // Shards may bless at once.
  Golden golden = open_golden(flags);
  ParityReport result = compare_with_golden(report, golden, flags.bless);
  if (golden.changed) write_golden(golden);
  return result;
}

// The same command for one case, and never with --bless.
std::string rerun_command(const ParityFlags& flags, const Invocation& invocation, const std::string& id) {
  Strings arguments = flags.lanes.arguments();
  arguments.insert(arguments.begin(), {"parity", id});
  if (!flags.rules.expectations.empty())
    arguments.insert(arguments.end(), {"--expectations", flags.rules.expectations});
  if (!flags.golden.empty()) arguments.insert(arguments.end(), {"--golden", flags.golden});
  if (flags.bitwise) arguments.emplace_back("--bitwise");
  return shell_command(invocation.program, arguments);
}

int parity(const ParityFlags& flags, const Invocation& invocation) {
  const Backends backends;
  const auto plan = flags.selection.plan();
  const Expectations expectations = flags.rules.load(backends.vocabulary());
  const auto specs = resolve_lanes(flags.lanes.lanes, backends, expectations.variables());
  check_input(flags, specs.size());
  check_required_lanes(expectations, lanes_of(specs), backends);
  remember_launches(specs, {}, backends);
  const Document::Style style = flags.page.style();
  RunOptions options = flags.lanes.run_options();
  options.with_digests = true;
  const Path out = flags.out;
  const Descriptor claim = claim_output_folder(out);
  set_reports_aside(out);

  Report report = execute(flags.selection.describe(begin_run(invocation)), plan, specs, expectations.rules, options);
  judge_report(report, expectations);
  const ParityReport result = compare(flags, report);
  if (result.has_differences()) report.run.parity_status = result.exit_status();
  write_file_atomically(out / "report.json", to_json(report));
  const std::string json = to_json(result);
  write_file_atomically(out / "parity.json", json);
  for (const char* name : output_names) remove(set_aside_path(out / name));
  const auto rerun = [&](const std::string& id) { return rerun_command(flags, invocation, id); };
  print(flags.page.json ? json : parity_page(result, style, flags.page.all, rerun));
  if (!flags.page.json && !flags.page.markdown)
    print(formatted("\n{}: {} in {:.1f} s. Details: {}\n", status_word(result.exit_status()),
                    describe_comparisons(report), report.run.seconds, (out / "parity.json").string()));
  return result.exit_status();
}

}  // namespace

Command parity_command() {
  const auto flags = std::make_shared<ParityFlags>();
  return Command{"parity",
                 "Compare lanes with each other, or with golden digests",
                 {"attest parity smoke --backend webgpu-wgpu --backend webgpu-dawn --bitwise",
                  "attest parity smoke --backend cuda --golden golden.json --bless"},
                 flags->selection.options(),
                 [flags](const Invocation& invocation) { return parity(*flags, invocation); }}
      .writing_reports_to(flags->out)
      .with(flags->lanes.options())
      .with(flags->rules.options())
      .with({flags->lanes.jobs_option(),
             {"--bitwise", &flags->bitwise, "", "Demand equal bits, not only outputs within the bound"},
             {"--golden", &flags->golden, "FILE", "Compare each lane's bits with the digests in this file"},
             {"--bless", &flags->bless, "", "Write the digests of the outputs that the reference accepts to that file"},
             {"--out", &flags->out, "DIR", "Where parity.json and the run's report go (default: attest-out/parity)"}})
      .with(flags->page.options());
}

}  // namespace attest
