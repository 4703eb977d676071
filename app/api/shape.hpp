#pragma once

#include <filesystem>
#include <iterator>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "app/api/times.hpp"
#include "app/api/view.hpp"
#include "drivers/json_members.hpp"
#include "messages/ids.hpp"

// A shape lists the members of one JSON object, once, and serves both to write and to read it:
//
//   constexpr auto point_shape = [](auto& json, auto& point) {
//     json("x", point.x);
//     json("colour", point.colour, colour_shape);
//   };
//
// An optional is null or its value, and a vector is an array. Reading never throws: a member that
// is missing or of another type keeps its default, so a client can talk to an older node.
namespace troupe::shapes {

// The shape of a value that is no object.
struct Scalar {};

template <class T>
constexpr bool is_optional = false;
template <class T>
constexpr bool is_optional<std::optional<T>> = true;

template <class T>
constexpr bool is_vector = false;
template <class T>
constexpr bool is_vector<std::vector<T>> = true;

template <class T, class Shape = Scalar>
View write(const T& value, const Shape& shape = {});

// Returns whether `view` had the right type.
template <class T, class Shape = Scalar>
bool read_into(const View& view, T& value, const Shape& shape = {});

class Writer {
 public:
  static constexpr bool reads = false;

  template <class T, class Shape = Scalar>
  void operator()(const char* key, const T& value, const Shape& shape = {}) {
    members_.emplace_back(key, write(value, shape));
  }

  // Writes a value that follows from others. A reader passes over it.
  template <class T, class Shape = Scalar>
  void derived(const char* key, const T& value, const Shape& shape = {}) {
    (*this)(key, value, shape);
  }

  void null_if_empty(const char* key, const std::string& text) {
    members_.emplace_back(key, text.empty() ? View() : View(text));
  }

  // Writes one member of an optional struct. It is null without the struct, or as an empty text.
  template <class Whole, class T>
  void part(const char* key, const std::optional<Whole>& whole, T Whole::* field) {
    auto view = whole ? write((*whole).*field) : View();
    const bool is_empty = view.is_string() && lenient::text_of(view).empty();
    members_.emplace_back(key, is_empty ? View() : std::move(view));
  }

  // The object is made last and in one piece, since it would copy its members whenever it grew.
  View take() {
    return View::object_t(std::make_move_iterator(members_.begin()),
                          std::make_move_iterator(members_.end()));
  }

 private:
  std::vector<std::pair<std::string, View>> members_;
};

class Reader {
 public:
  static constexpr bool reads = true;

  explicit Reader(const View& object) : object_(object) {}

  template <class T, class Shape = Scalar>
  void operator()(const char* key, T& value, const Shape& shape = {}) const {
    read_into(lenient::member(object_, key), value, shape);
  }

  template <class T, class Shape = Scalar>
  void derived(const char* /*key*/, const T& /*value*/, const Shape& /*shape*/ = {}) const {}

  void null_if_empty(const char* key, std::string& text) const { (*this)(key, text); }

  template <class Whole, class T>
  void part(const char* key, std::optional<Whole>& whole, T Whole::* field) const {
    if (const auto& view = lenient::member(object_, key); !view.is_null()) {
      // GCC 12 would write to a copy if `.*` were applied to the conditional itself.
      Whole& target = whole ? *whole : whole.emplace();
      read_into(view, target.*field);
    }
  }

 private:
  const View& object_;
};

template <class T>
View write_scalar(const T& value) {
  if constexpr (std::is_same_v<T, RunId>) {
    return value.text;
  } else if constexpr (std::is_same_v<T, Instant>) {
    return format_instant(value);
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    return value.string();
  } else {
    return View(value);
  }
}

template <class T>
std::optional<T> read_scalar(const View& view) {
  if constexpr (std::is_same_v<T, bool>) {
    return view.is_boolean() ? std::optional(view.get<bool>()) : std::nullopt;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return view.is_number() ? std::optional(view.get<T>()) : std::nullopt;
  } else if constexpr (std::is_enum_v<T>) {
    return from_name<T>(lenient::text_of(view));
  } else if constexpr (std::is_same_v<T, Instant>) {
    return parse_instant(std::string(lenient::text_of(view)));
  } else {
    return view.is_string() ? std::optional(T{view.get<std::string>()}) : std::nullopt;
  }
}

template <class T, class Shape>
View write(const T& value, const Shape& shape) {
  if constexpr (is_optional<T>) {
    return value ? write(*value, shape) : View();
  } else if constexpr (is_vector<T>) {
    View list = View::array();
    for (const auto& item : value) {
      list.push_back(write(item, shape));
    }
    return list;
  } else if constexpr (std::is_same_v<Shape, Scalar>) {
    return write_scalar(value);
  } else {
    Writer writer;
    shape(writer, value);
    return writer.take();
  }
}

template <class T, class Shape>
bool read_into(const View& view, T& value, const Shape& shape) {
  if constexpr (is_optional<T>) {
    if (view.is_null() || !read_into(view, value.emplace(), shape)) {
      value.reset();
    }
    return value.has_value();
  } else if constexpr (is_vector<T>) {
    value.resize(view.is_array() ? view.size() : 0);
    for (std::size_t at = 0; at < value.size(); ++at) {
      read_into(view[at], value[at], shape);
    }
    return view.is_array();
  } else if constexpr (std::is_same_v<Shape, Scalar>) {
    auto scalar = read_scalar<T>(view);
    if (scalar) {
      value = std::move(*scalar);
    }
    return scalar.has_value();
  } else {
    const Reader reader(view);
    shape(reader, value);
    return view.is_object();
  }
}

template <class T, class Shape>
T read(const View& view, const Shape& shape) {
  T value{};
  read_into(view, value, shape);
  return value;
}

}  // namespace troupe::shapes
