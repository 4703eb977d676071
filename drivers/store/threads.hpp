#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "drivers/store/transaction.hpp"
#include "messages/deliveries.hpp"
#include "messages/publication.hpp"

// These records keep Troupe from setting itself off: the rounds of a thread, the last request to
// stop there, and its own labels.
namespace troupe {

int count_rounds(Transaction& tx, const std::string& thread_key);
void save_round(Transaction& tx, const std::string& thread_key, const RunId& run);
void delete_rounds(Transaction& tx, const std::string& thread_key);
void refund_round(Transaction& tx, const RunId& run);

// A poll may find an event after later ones have been delivered, so the forge's times decide which
// of two came first. Only where they cannot does the order of the deliveries.
struct EventOrder {
  std::int64_t delivery = 0;
  std::optional<Instant> said_at;
};

void save_stop(Transaction& tx, const std::string& thread_key, EventOrder order,
               const std::string& cause);

// These two return the cause of a stop that came after the event, or after the run's events and
// its last start.
std::optional<std::string> stop_after(Transaction& tx, const std::string& thread_key,
                                      EventOrder order);
std::optional<std::string> stop_after(Transaction& tx, const RunId& root);

void save_own_labels(Transaction& tx, const ForgeName& forge, const LabelEdit& change);
void delete_own_labels(Transaction& tx, const ForgeName& forge, const LabelEdit& undone);

// From now on, only the event with this identity is put down to Troupe's change of the label.
void save_label_event(Transaction& tx, const std::string& subject_key, const OwnLabel& label,
                      const std::string& identity);

// This leaves `continuable` empty.
SubjectHistory load_subject_history(Transaction& tx, const LoadSubjectHistory& request);

}  // namespace troupe
