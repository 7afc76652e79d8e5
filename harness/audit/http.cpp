#include "audit/http.h"

#include "system/program.h"

namespace attest {
namespace {

std::string config_line(const std::string& option, const std::string& value) {
  std::string line = option + " = \"";
  for (const char c : value) {
    if (c == '"' || c == '\\') line += '\\';
    if (c != '\n' && c != '\r') line += c;
  }
  return line + "\"\n";
}

}  // namespace

Response http_get(const std::string& url, const Strings& headers) {
  // Through stdin: other users can read a command line, and a header may hold a token.
  std::string config = config_line("url", url);
  for (const std::string& header : headers) config += config_line("header", header);
  const ProgramOutput curl = run_program(
      {"curl", "--disable", "--silent", "--show-error", "--globoff", "--include", "--suppress-connect-headers",
       "--proto", "=http,https", "--max-time", "30", "--max-filesize", "10M", "--config", "-"},
      config);
  const size_t head_end = curl.out.find("\r\n\r\n");
  if (curl.status != 0 || head_end == std::string::npos) throw std::runtime_error(first_line(curl.err));
  const Strings lines = split(curl.out.substr(0, head_end), '\n');
  Response response{.status = static_cast<int>(parse_number(lines[0].substr(lines[0].find(' ') + 1, 3)).value_or(0)),
                    .body = curl.out.substr(head_end + 4)};
  for (const std::string& line : lines) {
    const size_t colon = line.find(':');
    if (colon != std::string::npos)
      response.headers[lowercase(line.substr(0, colon))] = trimmed(line.substr(colon + 1));
  }
  return response;
}

}  // namespace attest
