// `history add`, `history show` and `history forget`.
#include <ctime>

#include "base/date.h"
#include "base/format.h"
#include "cli/flags.h"
#include "history/account.h"
#include "history/import.h"
#include "results/find.h"
#include "results/status.h"

namespace attest {
namespace {

struct HistoryCommandFlags {
  HistoryFlags history{HistoryFlags::default_path};
  PageFlags page;
  Strings subjects;
  std::string lane;
  std::string arch;
  std::string before;
};

std::unique_ptr<Database> open_history(const HistoryCommandFlags& flags, bool may_create = false) {
  if (flags.history.path.empty()) throw InputError("--history needs a file's name");
  return flags.history.open(may_create);
}

int add(const HistoryCommandFlags& flags) {
  const FoundReports found = find_reports(flags.subjects);
  for (const std::string& remark : found.remarks) print(printable(remark) + "\n", stderr);
  const Stored stored = import_reports(*open_history(flags, /*may_create=*/true), found.files);
  print(flags.page.json ? formatted("{{\"added\": {}, \"replaced\": {}, \"known\": {}}}\n", stored.added,
                                    stored.replaced, stored.known)
                        : formatted("Of the lanes' runs in {}, {} added {}, replaced {}, and had {} already.\n",
                                    counted(found.files.size(), "report"), flags.history.path, stored.added,
                                    stored.replaced, stored.known));
  return exit_ok;
}

int show(const HistoryCommandFlags& flags) {
  const Document::Style style = flags.page.style();
  const auto database = open_history(flags);
  History history(*database);
  const Account account = give_account(history, flags.subjects, flags.lane);
  print(flags.page.json ? to_json(account) : render_account(account, style, flags.page.all));
  return exit_ok;
}

int forget(const HistoryCommandFlags& flags) {
  if (flags.before.empty() && flags.lane.empty() && flags.arch.empty())
    throw InputError("say what to forget: --before, --lane or --arch");
  const int64_t before =
      flags.before.empty()
          ? INT64_MAX
          : parse_timestamp(parse_date(flags.before, start_of_text("--before", flags.before))).value_or(0);
  if (!flags.before.empty() && before > std::time(nullptr))
    throw InputError(formatted("--before {} is in the future", flags.before));
  const size_t count = forget_runs(*open_history(flags), before, flags.lane, flags.arch);
  if (count == 0 && flags.before.empty())
    throw InputError("no run has that lane and arch; `attest history show` lists them");
  print(flags.page.json ? formatted("{{\"forgotten\": {}}}\n", count)
                        : formatted("Forgot {}.\n", counted(count, "run")));
  return exit_ok;
}

Command subcommand(Command command, const std::shared_ptr<HistoryCommandFlags>& flags,
                   int (*action)(const HistoryCommandFlags&)) {
  command.run = [flags, action](const Invocation&) { return action(*flags); };
  return command.with({flags->history.option("The SQLite file (default: attest-history.db)")});
}

}  // namespace

Command history_command() {
  return {"history", "Keep reports over time, and ask when a case first failed, how it flips and how its error moves"};
}

Command history_add_command() {
  const auto flags = std::make_shared<HistoryCommandFlags>();
  return subcommand({"history add",
                     "Import reports; one that is there already changes nothing",
                     {"attest history add nightly --history history.db"},
                     {{"reports", &flags->subjects, "REPORT|DIR", "Reports, or folders to search for them", true},
                      json_option(flags->page.json)}},
                    flags, add);
}

Command history_show_command() {
  const auto flags = std::make_shared<HistoryCommandFlags>();
  return subcommand({"history show",
                     "Show a case's runs, or else the lanes and what fails, flakes or drifts",
                     {"attest history show sdpa:dtype=bf16,q_len=129 --history history.db"},
                     {{"ids", &flags->subjects, "ID", "Case ids, or tests of another runner"},
                      {"--lane", &flags->lane, "NAME", "Only this lane"}}},
                    flags, show)
      .with(flags->page.options());
}

Command history_forget_command() {
  const auto flags = std::make_shared<HistoryCommandFlags>();
  return subcommand({"history forget",
                     "Remove old runs, or a retired lane's; a run must fit every flag",
                     {"attest history forget --before 2027-01-01 --history history.db"},
                     {{"--before", &flags->before, "DATE", "Runs that started before this day, in UTC"},
                      {"--lane", &flags->lane, "NAME", "Runs of this lane"},
                      {"--arch", &flags->arch, "NAME", "Runs on this arch"},
                      json_option(flags->page.json)}},
                    flags, forget);
}

}  // namespace attest
