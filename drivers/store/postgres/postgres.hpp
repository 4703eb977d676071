#pragma once

#include <memory>
#include <string>

#include "drivers/store/database.hpp"

namespace troupe::sql {

struct Server {
  std::string url;                              // The URL is a secret.
  Duration timeout = std::chrono::seconds(10);  // A silent server is given up after this.
};

// The database connects anew when its connection has broken. Statements can call now_ms(), which
// reads the server's clock.
std::unique_ptr<Database> open_postgres(Server server);

}  // namespace troupe::sql
