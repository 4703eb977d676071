#pragma once

#include <memory>
#include <string>

#include "drivers/store/database.hpp"

namespace troupe::sql {

struct Server {
  std::string url;                              // A secret.
  Duration timeout = std::chrono::seconds(10);  // With a peer that has gone silent.
};

// It connects anew when its connection has broken. Statements can call now_ms(), which is the
// server's clock.
std::unique_ptr<Database> open_postgres(Server server);

}  // namespace troupe::sql
