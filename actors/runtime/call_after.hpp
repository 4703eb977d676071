#pragma once

#include <functional>
#include <memory>
#include <utility>

#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

#include "messages/time.hpp"

namespace troupe {

inline void call_after(boost::asio::thread_pool& pool, Duration delay, std::function<void()> then) {
  const auto timer = std::make_shared<boost::asio::steady_timer>(pool, delay);
  timer->async_wait([timer, then = std::move(then)](auto /*error*/) { then(); });
}

}  // namespace troupe
