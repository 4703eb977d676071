#pragma once

#include <cstdint>

#include "drivers/posix/child.hpp"

// Some tools ignore the usual variables, and have their own. The runner sets those, since only it
// knows the gateway's port and an image's own values. What the job has set stays, and wins.
namespace troupe {

// Java takes its home from /etc/passwd, which names a folder that the sandbox lacks.
void point_java_at_home(Program& worker);

// A plain worker that leaves a process behind has not completed, and Gradle would leave its daemon.
void keep_gradle_from_lingering(Program& worker);

// Makes Java, Maven, Gradle and Node use the proxy at this port of the loopback.
void point_tools_at_proxy(Program& worker, std::uint16_t port);

}  // namespace troupe
