#include "helpers/gateway/mcp_relay.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "drivers/secrets/secret_mask.hpp"
#include "helpers/gateway/rules/mcp_rules.hpp"
#include "messages/text/strings.hpp"

namespace troupe::gateway {
namespace {

constexpr std::size_t max_quoted_reply = 500;

std::string quoted_end(const std::string& masked) {
  const auto text = reading::trim(masked);
  return text.empty()
             ? ""
             : ": " +
                   std::string(text.substr(text.size() - std::min(text.size(), max_quoted_reply)));
}

}  // namespace

// Everything in a server's reply is masked, since an error may repeat the request's headers.
struct McpRelay::Reply {
  std::unique_ptr<ProviderExchange> exchange;
  std::optional<ReplyHead> head;
  SecretMask mask;

  // Says why nothing of the reply can be passed on, if that is so.
  [[nodiscard]] std::optional<std::string> fault() const {
    if (!head) {
      return "cannot be reached: " + exchange->failure();
    }
    if (head->status / 100 == 3) {
      return "answered with a redirect (" + std::to_string(head->status) +
             "), which is not followed; correct its `url`";
    }
    return std::nullopt;
  }

  // Returns nothing at the end. What the mask holds back of a truncated reply may be the start of a
  // secret, and is dropped.
  std::optional<std::string> read_part() {
    if (const auto raw = exchange->read_part(); !raw.empty()) {
      return mask.feed(raw);
    }
    auto rest = mask.finish();
    return exchange->ended_well() && !rest.empty() ? std::optional(std::move(rest)) : std::nullopt;
  }

  // Reads a reply to `initialize`. Returns why the server has not started, or an empty text.
  std::string start_failure() {
    if (auto failure = fault()) {
      return *failure;
    }
    McpAnswerReader reader;
    std::optional<McpAnswer> answer;
    for (std::optional<std::string> part;
         !answer && reader.text().size() < McpAnswerReader::max_bytes && (part = read_part());) {
      answer = reader.feed(*part);
    }
    if (answer && !answer->error) {
      return "";
    }
    const int status = head.value().status;
    if (status / 100 != 2) {
      return "answered " + std::to_string(status) +
             (status == 401 || status == 403 ? " (check its `headers`)" : "") +
             quoted_end(reader.text());
    }
    return answer ? "rejected `initialize`" + quoted_end(answer->error.value())
                  : "did not answer `initialize` as a streamable HTTP server does" +
                        quoted_end(reader.text());
  }
};

McpRelay::McpRelay(McpAccess access) : access_(std::move(access)) {
  for (const auto& [name, server] : access_.servers) {
    credentials_.try_emplace(name, server.headers);
  }
}

// A token from a command may have expired, so a request that gets a 401 is sent once more with a
// new one.
McpRelay::Reply McpRelay::send(const std::string& name, const RequestHead& request,
                               std::string_view body, int cancel_fd) {
  auto& credentials = credentials_.at(name);
  const auto route = mcp_route(access_.servers.at(name), request);
  const auto send_with = [&](const std::vector<ProviderHeader>& headers) {
    Reply reply{.exchange = std::make_unique<ProviderExchange>(
                    pool_, with_credentials(route, headers), body, cancel_fd),
                .mask = SecretMask(secrets_in(headers))};
    reply.head = reply.exchange->read_head();
    return reply;
  };
  const auto headers = credentials.current();
  auto reply = send_with(headers);
  if (reply.head && reply.head->status == 401 && credentials.renew(headers).value_or(false)) {
    return send_with(credentials.current());
  }
  return reply;
}

std::optional<Rejection> McpRelay::relay(const RequestHead& request, JobConnection& job) {
  const auto name = mcp_server_for(access_, request);
  if (!name) {
    return name.error();
  }
  const Capacity::Share room(body_bytes_, job.body_bound());
  const auto body = job.read_body();
  if (!body) {
    return body.error();
  }
  auto reply = send(*name, request, *body, job.hang_up_fd());
  if (const auto fault = reply.fault()) {
    return Rejection{502, "the MCP server \"" + *name + "\" " + *fault};
  }
  ReplyHead head{reply.head.value().status, mcp_headers_for_job(reply.head.value().headers)};
  for (auto& header : head.headers) {
    header.value = reply.mask.masked(header.value);
  }
  // A 204 can have no body, and the connection frames one for every reply.
  head.status = head.status == 204 ? 202 : head.status;
  job.begin_reply(head);
  job.send_part("");  // A stream may stay quiet for long, and the job waits for its head.
  while (const auto part = reply.read_part()) {
    job.send_part(*part);
  }
  if (reply.exchange->ended_well()) {
    job.end_reply();
  }
  return std::nullopt;
}

void McpRelay::try_servers(int runner_socket) {
  for (const auto& entry : access_.servers) {
    std::thread(&McpRelay::try_server, this, entry.first, runner_socket).detach();
  }
}

void McpRelay::try_server(const std::string& name, int runner_socket) {
  constexpr int never_cancelled = -1;
  const auto body = mcp_initialize_request();
  const RequestHead request{
      .method = "POST",
      .headers = {{"accept", "application/json, text/event-stream"}, {"user-agent", "troupe"}}};
  auto reply = send(name, request, body, never_cancelled);
  auto failure = reply.start_failure();
  std::ranges::replace_if(failure, reading::is_control, ' ');
  reply.exchange.reset();
  if (const std::scoped_lock lock(reporting_);
      !write_all(runner_socket, name + ' ' + failure + '\n') || !failure.empty()) {
    return;
  }
  // The agent opens a session of its own.
  if (const auto session = value_of(reply.head.value().headers, "mcp-session-id");
      !session.empty()) {
    send(name, {.method = "DELETE", .headers = {{"mcp-session-id", std::string(session)}}}, "",
         never_cancelled);
  }
}

}  // namespace troupe::gateway
