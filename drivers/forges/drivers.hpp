#pragma once

#include "drivers/forges/forge.hpp"

namespace troupe::forges {

namespace azure {
extern const Driver driver;
}
namespace forgejo {
extern const Driver driver;
}
namespace github {
extern const Driver driver;
}
namespace gitlab {
extern const Driver driver;
}

}  // namespace troupe::forges
