#pragma once

#include "config/manifest.hpp"
#include "messages/evidence.hpp"

namespace troupe {

inline WorkerKind worker_kind(const Manifest& driver) {
  if (!driver.starts_process) {
    return WorkerKind::manual;
  }
  if (driver.protocol) {
    return WorkerKind::agent;
  }
  return driver.detached ? WorkerKind::detached : WorkerKind::plain;
}

}  // namespace troupe
