#pragma once

#include <mutex>
#include <utility>

namespace troupe {

// A value that any thread may read or replace.
template <class T>
class Slot {
 public:
  [[nodiscard]] T get() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

  void set(T value) {
    const std::scoped_lock lock(mutex_);
    std::swap(value_, value);
  }

  template <class Change>
  void update(Change change) {
    const std::scoped_lock lock(mutex_);
    change(value_);
  }

 private:
  mutable std::mutex mutex_;
  T value_;
};

}  // namespace troupe
