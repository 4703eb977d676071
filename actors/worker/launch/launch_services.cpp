#include "actors/worker/launch/launch_services.hpp"

#include "drivers/posix/stopping.hpp"

namespace troupe {

tl::unexpected<Result<PreparedStart>> stop_refused(Refusal refusal) {
  return stop_with(work_is_cancelled() ? WorkerEnd{.stopped = StopCause::cancel}
                                       : WorkerEnd{.refusal = std::move(refusal)});
}

tl::unexpected<Result<PreparedStart>> stop_failed(Reason reason, const Failure& failure) {
  if (failure.fault == Fault::storage) {
    return tl::unexpected<Result<PreparedStart>>(Result<PreparedStart>(tl::unexpected(failure)));
  }
  return stop_refused({reason, failure.message});
}

}  // namespace troupe
