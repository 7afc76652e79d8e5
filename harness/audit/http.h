#pragma once

#include "base/strings.h"
#include "protocol/messages.h"

namespace attest {

struct Response {
  int status = 0;
  TextMap headers;  ///< Names in lower case.
  std::string body;

  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

/// One GET, which follows no redirect. It runs curl, so that the program links no TLS library and the machine's proxy
/// and certificates apply. Throws std::runtime_error if there is no answer.
Response http_get(const std::string& url, const Strings& headers);

}  // namespace attest
