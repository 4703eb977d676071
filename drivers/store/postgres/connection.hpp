#pragma once

#include <memory>
#include <string>

#include <libpq-fe.h>

#include "drivers/store/postgres/postgres.hpp"

namespace troupe::sql {

using Answer = std::unique_ptr<PGresult, decltype(&PQclear)>;

// On this channel the nodes tell each other what they have committed.
constexpr const char* news_channel = "troupe";

// Each failure throws an Error, which is Fault::unavailable if the server is out of reach.
class Connection {
 public:
  explicit Connection(const Server& server);

  [[nodiscard]] PGconn* get() const { return handle_.get(); }

  // Takes what a call of libpq has returned.
  Answer checked(PGresult* result) const;

  // Sends statements without parameters, and returns the answer to the last.
  Answer send(const std::string& statements) const {  // NOLINT(modernize-use-nodiscard)
    return checked(PQexec(get(), statements.c_str()));
  }

 private:
  std::unique_ptr<PGconn, decltype(&PQfinish)> handle_{nullptr, PQfinish};
};

}  // namespace troupe::sql
