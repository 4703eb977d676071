#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "messages/failure.hpp"
#include "messages/forge.hpp"
#include "messages/ids.hpp"
#include "messages/names.hpp"
#include "messages/time.hpp"

// This thin layer lies between the store's statements and an engine. Statements number their
// parameters $1, $2 and so on.
namespace troupe::sql {

// An Error unwinds a transaction. It never leaves the store, which returns it as a Failure.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  [[nodiscard]] Failure failure() const { return {fault_, what()}; }

 private:
  Fault fault_;
};

using Value = std::variant<std::monostate, std::int64_t, double, std::string>;

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <class T>
Value to_value(const T& value) {
  if constexpr (Optional<T>) {
    return value ? to_value(*value) : Value();
  } else if constexpr (NamedEnum<T>) {
    return std::string(name_of(value));
  } else if constexpr (std::integral<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::same_as<T, double>) {
    return value;
  } else if constexpr (std::same_as<T, Instant>) {
    return value.time_since_epoch().count();
  } else if constexpr (std::same_as<T, RunId> || std::same_as<T, ForgeName>) {
    return value.text;
  } else {
    return std::string(value);
  }
}

template <class... Ts>
std::array<Value, sizeof...(Ts)> to_values(const Ts&... values) {
  return {to_value(values)...};
}

template <class T>
T from_value(const Value& value) {
  if constexpr (Optional<T>) {
    return std::holds_alternative<std::monostate>(value)
               ? T()
               : T(from_value<typename T::value_type>(value));
  } else if constexpr (NamedEnum<T>) {
    const auto name = from_value<std::string>(value);
    if (const auto known = from_name<T>(name)) {
      return *known;
    }
    throw Error(Fault::internal, "the store holds the unknown name \"" + name + '"');
  } else if constexpr (std::same_as<T, Instant> || std::same_as<T, Duration>) {
    return T(Duration(from_value<std::int64_t>(value)));
  } else {
    using Text = std::conditional_t<std::same_as<T, double>, double, std::string>;
    using Stored = std::conditional_t<std::integral<T>, std::int64_t, Text>;
    if (const auto* stored = std::get_if<Stored>(&value)) {
      return static_cast<T>(*stored);
    }
    throw Error(Fault::internal, "the store holds a value of the wrong type");
  }
}

struct Row {
  std::vector<Value> values;

  template <class T>
  [[nodiscard]] T first() const {
    return from_value<T>(values.at(0));
  }

  // Fills the targets from the columns, in order.
  template <class... Ts>
  void read(Ts&... targets) const;
};

// Reads a row in several steps, each of which goes on where the last one stopped.
struct Cursor {
  const Row& row;
  std::size_t column = 0;

  template <class... Ts>
  void read(Ts&... targets) {
    ((targets = from_value<Ts>(row.values.at(column++))), ...);
  }
};

template <class... Ts>
void Row::read(Ts&... targets) const {
  Cursor{*this}.read(targets...);
}

using Rows = std::vector<Row>;

// Another node has written since the transaction began, so it has to begin anew as a writer.
class Overtaken : public std::exception {};

enum class Purpose : std::uint8_t { unknown, writing, migrating };

// Transactions take effect as if they had run one after another.
class Database {
 public:
  virtual ~Database() = default;

  virtual Rows execute(std::string_view statement, std::span<const Value> values) = 0;

  template <class... Args>
  Rows run(std::string_view statement, const Args&... args) {
    return execute(statement, to_values(args...));
  }

  // Writes without waiting for other nodes' transactions, and without making them start over. It
  // is only for rows on whose absence or age no rule relies.
  virtual Rows execute_without_turn(std::string_view statement, std::span<const Value> values) {
    return execute(statement, values);
  }

  template <class... Args>
  Rows run_without_turn(std::string_view statement, const Args&... args) {
    return execute_without_turn(statement, to_values(args...));
  }

  // Runs several statements that define tables. They are written in SQLite's dialect.
  virtual void define(const std::string& statements) = 0;

  virtual void begin(Purpose purpose) = 0;

  // Other nodes hear the news, if there is any, once it has been committed.
  virtual void commit(const std::string& news) = 0;

  // Does nothing outside a transaction.
  virtual void roll_back() noexcept = 0;

  // Returns 0 for a database that is still empty.
  virtual int schema_version() = 0;
};

}  // namespace troupe::sql
