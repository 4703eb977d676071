#include <gtest/gtest.h>

#include "helpers/gateway/rules/mcp_rules.hpp"

namespace troupe::gateway {
namespace {

const RemoteMcpServer tracker{"https://tracker.example/mcp?team=1", {{.name = "mcp-tenant"}}};

int mcp_status_of(const std::string& method, const std::string& target,
                  const std::string& token = "key") {
  const auto name = mcp_server_for({"key", {{"tracker", tracker}}},
                                   {method, target, {{"authorization", "Bearer " + token}}});
  return name ? 200 : name.error().status;
}

TEST(McpRequests, OnlyAServersOwnPathIsForwarded) {
  for (const auto* method : {"POST", "GET", "DELETE"}) {
    EXPECT_EQ(mcp_status_of(method, "/mcp/tracker"), 200);
  }
  for (const auto* target : {"/mcp/", "/mcp/other", "/mcp/tracker/", "/mcp/tracker?team=2"}) {
    EXPECT_EQ(mcp_status_of("POST", target), 404) << target;
  }
  EXPECT_EQ(mcp_status_of("TRACE", "/mcp/tracker"), 405);
  EXPECT_EQ(mcp_status_of("POST", "/mcp/tracker", "wrong"), 401);
}

TEST(McpRequests, OnlyTheProtocolsHeadersPassEitherWay) {
  const Headers sent{{"authorization", "Bearer key"},
                     {"host", "other"},
                     {"mcp-tenant", "other"},
                     {"mcp-session-id", "7"},
                     {"last-event-id", "3"}};
  const auto route = mcp_route(tracker, {"GET", "/mcp/tracker", sent});
  EXPECT_EQ(route.url, tracker.url);
  EXPECT_EQ(route.method, "GET");
  EXPECT_EQ(route.headers, (Headers{{"mcp-session-id", "7"}, {"last-event-id", "3"}}));
  const Headers received{{"location", "/x"},
                         {"set-cookie", "a"},
                         {"www-authenticate", "Bearer"},
                         {"mcp-session-id", "7"}};
  EXPECT_EQ(mcp_headers_for_job(received), (Headers{{"mcp-session-id", "7"}}));
}

// Feeds the reply byte by byte, and says what the first answer in it is.
std::string mcp_answer_in(std::string_view reply) {
  McpAnswerReader reader;
  for (std::size_t at = 0; at < reply.size(); ++at) {
    if (const auto answer = reader.feed(reply.substr(at, 1))) {
      return answer->error.value_or("started");
    }
  }
  return "none";
}

TEST(McpAnswers, AreFoundInJsonAndInEvents) {
  EXPECT_EQ(mcp_answer_in("{\n \"id\": 1,\n \"result\": {}\n}"), "started");
  EXPECT_EQ(mcp_answer_in(": hello\r\n\r\ndata: {\"method\": \"ping\", \"id\": 1}\r\n\r\n"
                          "event: message\r\ndata: {\"id\": 1,\r\ndata: \"result\": {}}\r\n\r\n"),
            "started");
  EXPECT_EQ(mcp_answer_in(R"({"id": 1, "error": {"code": 5, "message": "No."}})"), "No.");
  for (const auto* other : {"<html>", "[1]", R"({"id": 2, "result": {}})", R"({"id": 1})"}) {
    EXPECT_EQ(mcp_answer_in(other), "none") << other;
  }
}

TEST(McpAnswers, AServerOfARevisionWithoutInitializeHasStarted) {
  EXPECT_EQ(mcp_answer_in(R"({"id": 1, "error": {"code": -32022, "message": "No."}})"), "started");
}

}  // namespace
}  // namespace troupe::gateway
