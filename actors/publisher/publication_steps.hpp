#pragma once

#include "drivers/forges/forge_clients.hpp"
#include "drivers/posix/host.hpp"
#include "messages/publication.hpp"

namespace troupe {

// Takes a publication one step further: propose a commit, ship it, or write the status comment. It
// blocks. A step whose note was never stored can be taken again, and doubles nothing.
NotePublication take_step(Publication publication, const Config& config, ForgeClients& forges,
                          const Host& host, const std::function<Instant()>& now);

}  // namespace troupe
