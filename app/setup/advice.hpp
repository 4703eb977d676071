#pragma once

// What `init` and `doctor` both say.
namespace troupe::setup {

constexpr const char* install_pi = "npm install -g @earendil-works/pi-coding-agent";
constexpr const char* no_subscriptions = "an API key is needed; subscription logins do not work";

}  // namespace troupe::setup
