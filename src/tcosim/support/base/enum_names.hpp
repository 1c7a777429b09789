#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tcosim::inline support {

// Enum reflection. An enum that is parsed or printed declares `constexpr auto names_of(TheEnum)` beside
// itself, which returns its names in the order of its values.

template <class... Names>
constexpr auto name_list(Names... names) {
  return std::array<std::string_view, sizeof...(names)>{names...};
}

template <class Enum>
constexpr std::size_t count_of = names_of(Enum{}).size();

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value)[static_cast<std::size_t>(value)];
}

template <class Enum>
constexpr std::array<Enum, count_of<Enum>> values_of() {
  std::array<Enum, count_of<Enum>> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
  return values;
}

template <class Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  for (const Enum value : values_of<Enum>())
    if (name_of(value) == name) return value;
  return std::nullopt;
}

template <class Enum>
std::vector<std::string> all_names() {
  const auto names = names_of(Enum{});
  return {names.begin(), names.end()};
}

/// One `Value` for each value of `Enum`.
template <class Enum, class Value>
struct EnumArray {
  std::array<Value, count_of<Enum>> values{};

  constexpr Value& operator[](Enum key) { return values[static_cast<std::size_t>(key)]; }
  constexpr const Value& operator[](Enum key) const { return values[static_cast<std::size_t>(key)]; }

  constexpr bool operator==(const EnumArray& other) const { return values == other.values; }

  /// The first key with the largest value.
  constexpr Enum largest() const {
    return static_cast<Enum>(std::ranges::max_element(values) - values.begin());
  }
};

}  // namespace tcosim::inline support
