#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <utility>

#include <gtest/gtest.h>

#include "config/config.hpp"

namespace troupe {

// Each case is an input, and a part of what reading it must say.
using Cases = std::initializer_list<std::pair<std::string, std::string>>;

// A throw ends the test with the problems as its message.
template <class T>
T value_of(Loaded<T> loaded) {
  if (!loaded) {
    throw std::runtime_error(describe(loaded.error()));
  }
  return std::move(*loaded);
}

template <class T>
std::string problems_of(const Loaded<T>& loaded) {
  return loaded ? "" : describe(loaded.error());
}

inline void expect_part(const std::string& text, const std::string& part) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text);
}

template <class Read>
void expect_each(Cases cases, Read read) {
  for (const auto& [input, part] : cases) {
    SCOPED_TRACE(input.substr(0, 300));
    expect_part(read(input), part);
  }
}

class ScratchProject : public testing::Test {
 protected:
  ScratchProject() {
    auto name = testing::TempDir() + "troupe-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw std::runtime_error("cannot make " + name);
    }
    root = std::filesystem::canonical(name);
  }

  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name, std::ios::binary) << text;
  }

  [[nodiscard]] Project project(const std::string& text,
                                const std::string& name = "troupe.yaml") const {
    write(name, text);
    return {.root = root, .file = root / name};
  }

  [[nodiscard]] Config load(const std::string& text) const {
    return value_of(load_config(project(text)));
  }

  [[nodiscard]] std::string problems(const std::string& text) const {
    return problems_of(load_config(project(text)));
  }

  void expect_problems(Cases cases) const {
    expect_each(cases, [this](const std::string& text) { return problems(text); });
  }

  std::filesystem::path root;
};

// Sets a variable until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) {
      old_ = old;
    }
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

}  // namespace troupe
