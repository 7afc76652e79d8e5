// Follows GitHub's "Best practices for using the REST API": one request at a time, conditional, and none while limited.
#include "audit/github.h"

#include <ctime>
#include <thread>

#include "audit/http.h"
#include "expect/issue.h"
#include "protocol/json_fields.h"
#include "text/date.h"
#include "text/format.h"

namespace attest {
namespace {

using State = IssueState::State;

constexpr int max_attempts = 6;

std::string origin_of(const std::string& url) { return url.substr(0, url.find('/', url.find("://") + 3)); }

std::string text_at(const Json& json, const char* key) {
  return json.is_object() && json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
}

class Client {
 public:
  explicit Client(const GitHub& github) : github_(github) {}

  void refresh(const std::string& reference, IssueCache& cache) {
    const size_t hash = reference.find('#');
    const std::string etag = cache.contains(reference) ? cache[reference].etag : "";
    const Response response = get(
        formatted("{}/repos/{}/issues/{}", github_.api, reference.substr(0, hash), reference.substr(hash + 1)), etag);
    if (response.status != 304) cache[reference] = interpret(reference, response);
    cache[reference].checked = utc_timestamp();
  }

 private:
  Response get(std::string url, const std::string& etag) {
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
      Strings headers = {"Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28",
                         "User-Agent: attest"};
      if (!etag.empty()) headers.push_back("If-None-Match: " + etag);
      if (!github_.token.empty() && origin_of(url) == origin_of(github_.api))
        headers.push_back("Authorization: Bearer " + github_.token);
      wait();
      Response response = http_get(url, headers);
      const bool limited = note_limits(response, attempt);
      const std::string location = response.header("location");
      if (response.status / 100 == 3 && !location.empty()) {
        url = location.starts_with('/') ? origin_of(url) + location : location;
      } else if (response.status >= 500 && attempt < 2) {
        pause_ = std::max(pause_, 1.0);
      } else if (!limited) {
        return response;
      }
    }
    throw std::runtime_error(formatted("still limited or redirected after {} requests", max_attempts));
  }

  // Sets the pause before the next request, and says whether this one was turned away by a limit.
  bool note_limits(const Response& response, int attempt) {
    const bool refused = response.status == 403 || response.status == 429;
    if (const auto seconds = parse_number(response.header("retry-after")); seconds && refused) {
      pause_ = *seconds;
    } else if (response.header("x-ratelimit-remaining") == "0") {
      pause_ = std::max(parse_number(response.header("x-ratelimit-reset")).value_or(0) - std::time(nullptr), 0.0) + 1;
    } else if (refused && (response.status == 429 || contains(lowercase(response.body), "rate limit"))) {
      pause_ = 60 << attempt;
    } else {
      return false;
    }
    return refused;
  }

  void wait() {
    if (waited_ + pause_ > github_.max_wait) {
      throw std::runtime_error(formatted("the rate limit lifts in {:.0f} s, beyond --max-wait{}", pause_,
                                         github_.token.empty() ? "; a GITHUB_TOKEN raises the limit" : ""));
    }
    std::this_thread::sleep_for(std::chrono::duration<double>(pause_));
    waited_ += std::exchange(pause_, 0);
  }

  static IssueState interpret(const std::string& reference, const Response& response) {
    const Json body = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
    if (response.status == 410) return {State::deleted};
    if (response.status == 404 || response.status == 403 || response.status == 451) return {State::not_found};
    if (response.status == 401) throw std::runtime_error("it refused the token in GITHUB_TOKEN or GH_TOKEN");
    const std::string state = text_at(body, "state");
    if (response.status != 200 || (state != "open" && state != "closed")) {
      throw std::runtime_error(formatted("its answer has status {} and no issue", response.status));
    }
    const bool merged = body.contains("pull_request") && !text_at(body["pull_request"], "merged_at").empty();
    const std::string address = text_at(body, "html_url");
    return {.state = state == "open" ? State::open
                     : merged        ? State::merged
                                     : State::closed,
            .reason = state == "open" ? "" : text_at(body, "state_reason"),
            .moved_to = github_reference(address).value_or(reference) == reference ? "" : address,
            .etag = response.header("etag")};
  }

  const GitHub& github_;
  double pause_ = 0;
  double waited_ = 0;
};

}  // namespace

GitHub GitHub::from_environment() {
  GitHub github;
  const auto take = [](const char* variable, std::string& value) {
    if (const char* text = std::getenv(variable); text != nullptr && !trimmed(text).empty()) value = trimmed(text);
  };
  take("GITHUB_API_URL", github.api);
  take("GITHUB_TOKEN", github.token);
  take("GH_TOKEN", github.token);
  github.api.erase(github.api.find_last_not_of('/') + 1);
  return github;
}

std::string sync_issues(const GitHub& github, const std::set<std::string>& references, IssueCache& cache) {
  Strings queue(references.begin(), references.end());
  std::ranges::stable_sort(queue, {}, [&](const std::string& reference) {
    return cache.contains(reference) ? cache[reference].checked : "";
  });
  Client client(github);
  for (size_t done = 0; done < queue.size(); ++done) {
    try {
      client.refresh(queue[done], cache);
    } catch (const std::runtime_error& error) {
      return formatted("Asking GitHub stopped after {} of {}, at {}: {}", done, counted(queue.size(), "issue"),
                       queue[done], error.what());
    }
  }
  return "";
}

}  // namespace attest
