#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/node/control/exchange.hpp"

namespace troupe {

// FileWork makes an answer from the files of one attempt.
struct FileWork {
  RunId run;
  std::optional<std::string> other_node;  // That node has the files, and answers instead.
  std::string lane;                       // Work in the same lane is done in turn.
  std::function<Result<View>(const std::vector<std::string>& secrets)> read;
};

// Does the work on a thread for files, and gives it the values of the run's secrets.
void answer_from_files(const Exchange& exchange, FileWork work);

// Returns `otherwise` if the query lacks the parameter.
Result<std::int64_t> count_in_query(const Exchange& exchange, const std::string& name,
                                    std::int64_t otherwise);

}  // namespace troupe
