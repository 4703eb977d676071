#pragma once

#include <string>

#include "drivers/store/transaction.hpp"
#include "messages/deliveries.hpp"
#include "messages/publication.hpp"

// These records keep Troupe from setting itself off: the rounds of a thread, and its own labels.
namespace troupe {

int count_rounds(Transaction& tx, const std::string& thread_key);
void save_round(Transaction& tx, const std::string& thread_key, const RunId& run);
void delete_rounds(Transaction& tx, const std::string& thread_key);

void save_own_labels(Transaction& tx, const ForgeName& forge, const LabelEdit& change);

// From now on, only the event with this identity is put down to Troupe's change of the label.
void save_label_event(Transaction& tx, const std::string& subject_key, const OwnLabel& label,
                      const std::string& identity);

}  // namespace troupe
