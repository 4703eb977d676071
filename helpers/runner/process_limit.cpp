#include "helpers/runner/process_limit.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include <sys/resource.h>
#include <sys/utsname.h>

#include "drivers/posix/kernel_text.hpp"

namespace troupe {
namespace {

// The keeper has to see the excess before the job fails to fork, or the job would be blamed for
// whatever it does then, and be retried.
constexpr rlim_t headroom = 1024;

// An older kernel counts all of the user's processes, also those of other jobs.
bool counts_by_namespace() {
  utsname system{};
  ::uname(&system);
  const std::string_view release = system.release;
  return std::pair(leading_number(release).value_or(0),
                   leading_number(release.substr(release.find('.') + 1)).value_or(0)) >=
         std::pair<std::int64_t, std::int64_t>(5, 14);
}

}  // namespace

void limit_processes(std::int64_t cap) {
  rlimit limit{};
  if (counts_by_namespace() && ::getrlimit(RLIMIT_NPROC, &limit) == 0) {
    limit.rlim_max = std::min(limit.rlim_max, static_cast<rlim_t>(cap) + headroom);
    limit.rlim_cur = std::min(limit.rlim_cur, limit.rlim_max);
    ::setrlimit(RLIMIT_NPROC, &limit);
  }
}

}  // namespace troupe
