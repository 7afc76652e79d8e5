// Follows GitHub's "Best practices for using the REST API": one request at a time, conditional, and none while limited.
#include "audit/github.h"

#include <ctime>
#include <thread>

#include "audit/http.h"
#include "base/date.h"
#include "base/format.h"
#include "expect/issue.h"
#include "protocol/json_fields.h"

namespace attest {
namespace {

using State = IssueState::State;

constexpr int max_attempts = 6;

std::string origin_of(const std::string& url) { return url.substr(0, url.find('/', url.find("://") + 3)); }

std::string text_at(const Json& json, const char* key) {
  return json.is_object() && json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
}

std::string first_set(const Strings& variables) {
  for (const std::string& variable : variables) {
    if (std::string value(trimmed(environment_variable(variable.c_str()))); !value.empty()) return value;
  }
  return "";
}

IssueState state_in(const IssueAddress& asked, const Response& response) {
  const Json body = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  // 410 is also the answer for a repository without issues, and for an API that has been retired.
  const std::string why_gone = response.status == 410 ? lowercase(text_at(body, "message")) : "";
  if (contains(why_gone, "was deleted")) return {State::deleted};
  if (response.status == 404 || response.status == 451 || contains(why_gone, "disabled")) return {State::not_found};
  if (response.status == 401) throw std::runtime_error("it refused the token, or needs one");
  const std::string state = text_at(body, "state");
  if (response.status != 200 || (state != "open" && state != "closed")) {
    throw std::runtime_error(formatted("its answer has status {} and no issue", response.status));
  }
  const bool merged = body.contains("pull_request") && !text_at(body["pull_request"], "merged_at").empty();
  const std::string url = text_at(body, "html_url");
  const IssueAddress found = parse_issue_address(url).value_or(asked);
  return {.state = state == "open" ? State::open
                   : merged        ? State::merged
                                   : State::closed,
          .reason = state == "open" ? "" : text_at(body, "state_reason"),
          .moved_to = found.repository == asked.repository && found.number == asked.number ? "" : url,
          .etag = response.header("etag")};
}

class Client {
 public:
  Client(const GitHubServer& server, double& seconds_to_wait) : server_(server), seconds_to_wait_(seconds_to_wait) {}

  /// False if the server forbids the question, which says nothing about the issue.
  bool refresh(const IssueAddress& issue, IssueCache& cache) {
    const std::string reference = issue.reference();
    const IssueState known = cache.contains(reference) ? cache[reference] : IssueState();
    const Response response =
        get(formatted("{}/repos/{}/issues/{}", server_.api, issue.repository, issue.number), known.etag);
    if (response.status == 403) return false;
    IssueState now = response.status == 304 ? known : state_in(issue, response);
    // A token that cannot see an issue has not reopened it.
    if (now.state == State::not_found && known.state != State::open && known.state != State::not_found) return true;
    now.checked = utc_timestamp();
    cache[reference] = std::move(now);
    return true;
  }

 private:
  Response get(std::string url, const std::string& etag) {
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
      // No API version is named: GitHub retires each in time, and then answers 410 to those who name it.
      Strings headers = {"Accept: application/vnd.github+json", "User-Agent: attest"};
      if (!etag.empty()) headers.push_back("If-None-Match: " + etag);
      if (!server_.token.empty() && origin_of(url) == origin_of(server_.api))
        headers.push_back("Authorization: Bearer " + server_.token);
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
    if (pause_ > seconds_to_wait_) {
      throw std::runtime_error(formatted("the rate limit lifts in {:.0f} s, beyond --max-wait{}", pause_,
                                         server_.token.empty() ? "; a token raises the limit" : ""));
    }
    std::this_thread::sleep_for(std::chrono::duration<double>(pause_));
    seconds_to_wait_ -= std::exchange(pause_, 0);
  }

  const GitHubServer& server_;
  double& seconds_to_wait_;  ///< What is left of --max-wait, for all servers.
  double pause_ = 0;
};

void sync_server(Client& client, Strings queue, IssueCache& cache, Strings& problems) {
  std::ranges::stable_sort(queue, {}, [&](const std::string& reference) {
    return cache.contains(reference) ? cache[reference].checked : "";
  });
  Strings forbidden;
  for (size_t done = 0; done < queue.size(); ++done) {
    try {
      if (!client.refresh(IssueAddress::from_reference(queue[done]), cache)) forbidden.push_back(queue[done]);
    } catch (const std::runtime_error& error) {
      problems.push_back(formatted("Asking GitHub stopped after {} of {}, at {}: {}", done,
                                   counted(queue.size(), "issue"), queue[done], error.what()));
      break;
    }
  }
  if (!forbidden.empty()) {
    problems.push_back(formatted("GitHub forbids reading {} (status 403), such as {}",
                                 counted(forbidden.size(), "issue"), forbidden[0]));
  }
}

}  // namespace

GitHub GitHub::from_environment() {
  const GitHubServer anonymous{.api = "https://api.github.com"};
  GitHubServer own{.api = first_set({"GITHUB_API_URL"}), .token = first_set({"GH_TOKEN", "GITHUB_TOKEN"})};
  own.api.erase(own.api.find_last_not_of('/') + 1);
  if (own.api.empty()) own.api = anonymous.api;

  GitHub github{.servers = {{public_github, anonymous}}};
  const std::string host = own_github_host();
  const std::string enterprise_token = first_set({"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"});
  // As for gh, that token is for a server that a company runs itself, and GH_TOKEN is then for github.com.
  // GITHUB_TOKEN is not: in a job on that server, it is the server's.
  if (!enterprise_token.empty() && host != public_github && !host.ends_with(".ghe.com")) {
    own.token = enterprise_token;
    const std::string token = first_set({"GH_TOKEN"});
    if (token != enterprise_token) github.servers[public_github].token = token;
  }
  github.servers[host] = own;
  return github;
}

std::string sync_issues(const GitHub& github, const std::set<std::string>& references, IssueCache& cache) {
  double seconds_to_wait = github.max_wait;
  Strings problems;
  for (const auto& [host, server] : github.servers) {
    Strings queue;
    for (const std::string& reference : references) {
      if (IssueAddress::from_reference(reference).host == host) queue.push_back(reference);
    }
    Client client(server, seconds_to_wait);
    sync_server(client, std::move(queue), cache, problems);
  }
  return joined(problems, ". ");
}

}  // namespace attest
