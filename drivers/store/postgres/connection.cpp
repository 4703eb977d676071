#include "drivers/store/postgres/connection.hpp"

#include <array>

#include <fmt/core.h>

#include "messages/text/strings.hpp"

namespace troupe::sql {
namespace {

// A node that freezes or is cut off within a transaction must not keep the others waiting. Every
// statement is written for an index, also while the statistics are those of an empty table, and
// is too small to be worth planning again, compiling, or forking for.
constexpr std::string_view settings =
    "SET idle_in_transaction_session_timeout = {0}; SET tcp_user_timeout = {0};"
    "SET tcp_keepalives_idle = 10; SET client_encoding = 'UTF8'; SET client_min_messages = error;"
    "SET enable_seqscan = off; SET max_parallel_workers_per_gather = 0;"
    "SET plan_cache_mode = force_generic_plan; SET jit = off;"
    "SELECT set_config('synchronous_commit', 'on', false) "
    "WHERE current_setting('synchronous_commit') = 'off'";

// libpq's own message about a bad URL would repeat the URL, with its password.
void check_form(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  bool is_sound = parsed != nullptr;
  // An unescaped @ or / makes part of the password a host, a port or a database.
  for (const auto* option = parsed.get(); is_sound && option->keyword != nullptr; ++option) {
    const std::string_view key = option->keyword;
    const std::string_view value = option->val != nullptr ? option->val : "";
    is_sound = key == "port" ? value.find_first_not_of("0123456789,") == std::string_view::npos
                             : (key != "host" && key != "dbname") ||
                                   value.find('@') == std::string_view::npos;
  }
  if (!is_sound) {
    throw Error(Fault::invalid,
                "the database's URL is not of the form postgresql://USER:PASSWORD@HOST/DATABASE; "
                "in a password, write % @ / and spaces as %25 %40 %2F and %20");
  }
}

Fault fault_of(std::string_view state) {
  const bool is_ours = state.starts_with("22") || state.starts_with("23") ||
                       (state.starts_with("42") && state != "42501");  // 42501 is a missing right.
  if (state.starts_with("54")) {  // A key is too long for an index.
    return Fault::invalid;
  }
  return is_ours ? Fault::internal : Fault::storage;
}

}  // namespace

Connection::Connection(const Server& server) {
  check_form(server.url);
  const auto seconds = std::to_string(std::max(server.timeout / std::chrono::seconds(1), 2L));
  const auto milliseconds = std::to_string(server.timeout.count());
  // The URL comes last, so that it can overrule the others.
  const std::array<const char*, 7> keys{"application_name",    "connect_timeout",
                                        "tcp_user_timeout",    "keepalives_idle",
                                        "keepalives_interval", "dbname"};
  const std::array<const char*, 7> values{
      "troupe", seconds.c_str(), milliseconds.c_str(), seconds.c_str(), "1", server.url.c_str()};
  handle_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
  if (PQstatus(get()) != CONNECTION_OK) {
    throw Error(Fault::unavailable,
                "cannot reach PostgreSQL: " + reading::first_line(PQerrorMessage(get())));
  }
  PQsetNoticeProcessor(get(), [](void* /*context*/, const char* /*notice*/) {}, nullptr);
  send(fmt::format(settings, milliseconds));
}

Answer Connection::checked(PGresult* result) const {
  Answer answer(result, PQclear);
  const auto status = PQresultStatus(result);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) {
    return answer;
  }
  const auto message = reading::first_line(PQerrorMessage(get()));
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  if (PQstatus(get()) != CONNECTION_OK || state == nullptr) {
    throw Error(Fault::unavailable, "lost the connection to PostgreSQL: " + message);
  }
  if (std::string_view(state).starts_with("40")) {  // A write without a turn has come between.
    throw Overtaken();
  }
  throw Error(fault_of(state), "PostgreSQL says " + message);
}

}  // namespace troupe::sql
