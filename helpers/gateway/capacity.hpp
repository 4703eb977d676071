#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace troupe::gateway {

// A Capacity is a bounded amount of something that threads share, such as connections or bytes.
class Capacity {
 public:
  explicit Capacity(std::size_t amount) : free_(amount) {}

  // A Share holds a part of the capacity for as long as it lives. Its constructor waits until that
  // much is free.
  class Share {
   public:
    Share(Capacity& whole, std::size_t amount) : whole_(whole), amount_(amount) {
      std::unique_lock lock(whole_.mutex_);
      whole_.freed_.wait(lock, [this] { return whole_.free_ >= amount_; });
      whole_.free_ -= amount_;
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() {
      const std::scoped_lock lock(whole_.mutex_);
      whole_.free_ += amount_;
      whole_.freed_.notify_all();
    }

   private:
    Capacity& whole_;
    std::size_t amount_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  std::size_t free_;
};

}  // namespace troupe::gateway
