#include "base/date.h"

#include <fmt/chrono.h>

#include <chrono>
#include <cstring>
#include <ctime>

#include "base/format.h"

namespace attest {
namespace {

constexpr const char* spellings[] = {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d",  "%Y%m%d",    "%d %b %Y",
                                     "%d-%b-%Y", "%b %d %Y", "%b %d, %Y", "%d. %b %Y", "%d/%m/%Y",
                                     "%m/%d/%Y", "%d.%m.%Y", "%m.%d.%Y",  "%d-%m-%Y",  "%m-%d-%Y"};

bool is_time_of_day(std::string_view rest) {
  return rest.size() > 3 && contains("Tt ", rest.substr(0, 1)) && contains(rest.substr(1, 3), ":");
}

}  // namespace

std::string parse_date(std::string_view text, const Location& where) {
  const std::string written(trimmed(text));
  Strings readings;
  for (const char* spelling : spellings) {
    std::tm parts{};
    const char* rest = strptime(written.c_str(), spelling, &parts);
    if (rest == nullptr || (*rest != 0 && !is_time_of_day(rest)) || parts.tm_year < 0) continue;
    if (spelling == std::string_view("%Y%m%d") && rest != written.c_str() + 8) continue;
    const int year = parts.tm_year + 1900, month = parts.tm_mon + 1;
    if ((std::chrono::year(year) / month / parts.tm_mday).ok())
      add_unique(readings, formatted("{}-{:02}-{:02}", year, month, parts.tm_mday));
  }
  if (readings.size() == 1) return readings[0];
  throw InputError(where,
                   formatted("expected a date such as 2027-03-01, found '{}'{}", printable(written.substr(0, 80)),
                             readings.empty() ? "" : ", which is ambiguous: " + joined(readings, " or ")));
}

std::optional<int64_t> parse_timestamp(std::string_view text) {
  const std::string written(trimmed(text));
  std::tm parts{};
  const char* rest = strptime(written.c_str(), "%Y-%m-%d", &parts);
  if (rest != nullptr && is_time_of_day(rest)) rest = strptime(rest + 1, "%H:%M", &parts);
  if (rest != nullptr && *rest == ':') rest = strptime(rest + 1, "%S", &parts);
  if (rest != nullptr && *rest == '.') rest += std::strspn(rest, ".0123456789");
  if (rest != nullptr && *rest != 0) rest = strptime(*rest == 'z' ? "Z" : rest, "%z", &parts);
  if (rest == nullptr || *rest != 0 || parts.tm_year < 70) return std::nullopt;
  const int64_t offset = parts.tm_gmtoff;
  return timegm(&parts) - offset;
}

std::string timestamp_of(int64_t seconds) { return formatted("{:%FT%TZ}", fmt::gmtime(seconds)); }

std::string utc_timestamp() { return timestamp_of(std::time(nullptr)); }

}  // namespace attest
