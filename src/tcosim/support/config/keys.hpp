#pragma once

#include <cassert>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "tcosim/support/base/units.hpp"
#include "tcosim/support/config/catalogue.hpp"
#include "tcosim/support/config/setting.hpp"

namespace tcosim::inline support {

/// The earliest stage of evaluation that a chip key can change. Caches and sweeps use this to tell which
/// results two chips share.
enum class Affects : std::uint8_t {
  Code,      ///< How kernels are lowered, and which schedules fit.
  Timing,    ///< How long the same lowered kernels and collectives take.
  Power,     ///< Energy and the TDP, and so time under the power cap.
  Capacity,  ///< Which plans fit, but no kernel's time.
  Cost,
  Labels
};

/// One key of a YAML format, tied to the member that it sets. Parsing, `--set`, sweeping, `inspect` and
/// the reference page all come from this one declaration.
struct Key {
  /// A member that holds a number, in base units. If it is a `std::optional`, it may hold none.
  struct Number {
    void* member;
    std::optional<double> (*read)(const void* member);
    void (*write)(void* member, std::optional<double> value);
    bool is_whole;

    std::optional<double> get() const { return read(member); }
    void set(std::optional<double> value) const { write(member, value); }
  };
  /// A member that holds one of some named alternatives: an enum or a variant.
  struct Choice {
    std::span<const std::string_view> names;
    void* member;
    std::size_t (*read)(const void* member);
    void (*write)(void* member, std::size_t index);
  };
  struct Entry {
    CatalogueKind catalogue_kind;
    Reference* reference;
  };

  std::string_view path;
  std::string_view meaning;
  std::variant<Number, bool*, std::string*, Choice, Entry> target;
  /// The unit in which a quantity is shown; empty for a plain number.
  std::string_view unit;
  double least = 0;
  double most = 1e18;
  bool must_be_positive = false;
  bool is_required = false;
  /// Whether files write 0 for an optional that holds nothing.
  bool is_unset_by_zero = false;
  Affects affects = Affects::Timing;
  /// Whether the value comes from measurements, not datasheets. `constants_from` copies these keys.
  bool is_measured = false;
  /// The range within which `calibrate` may fit a measured constant; zeros if it may not.
  double fit_low = 0;
  double fit_high = 0;
  /// Whether a study's `uncertainty` takes Monte Carlo samples of this key, from the range in its file.
  bool is_sampled = false;
  /// The variant that alone has this key, such as a core style; empty if the key always applies.
  std::string_view scope;

  Key& between(double low, double high);
  Key& positive();
  Key& required();
  Key& unset_by_zero();
  Key& measured();
  Key& sampled();
  Key& fitted(double low, double high);
  Key& only_for(std::string_view kind);

  bool is_numeric() const { return std::holds_alternative<Number>(target); }
  bool is_whole() const { return is_numeric() && numeric().is_whole; }
  const Number& numeric() const { return std::get<Number>(target); }
  /// Parses a numeric key's value into base units, without checking its limits.
  double number(const Setting& setting) const;
  /// Formats a number in base units as a file would write it.
  std::string spell(double value) const;
  void assign(const Setting& setting) const;
  /// Validates a value as `assign` would, but only returns its canonical text, equal for equal values.
  std::string canonical(const Setting& setting) const;
  /// The member's present value, as a file would give it; empty if it is unset.
  std::string value() const;
  /// Whether the same key of another object has the same `value`.
  bool agrees_with(const Key& other) const;
  /// What the key accepts, in words.
  std::string accepts() const;
};

/// A key's path or meaning. Literals and views are not copied, which keeps declaring a chip's keys cheap
/// enough to do for each design of a sweep.
struct KeyText {
  KeyText(const char* literal) : view(literal) {}
  KeyText(std::string_view lasting) : view(lasting) {}
  KeyText(std::string made) : owner(std::make_shared<const std::string>(std::move(made))), view(*owner) {}

  std::shared_ptr<const std::string> owner;
  std::string_view view;
};

/// Converts a numeric member to and from a `Key::Number`'s doubles.
template <class Member>
struct NumberAccess {
  static constexpr bool is_whole = std::is_integral_v<Member>;
  static std::optional<double> read(const void* member) {
    if constexpr (std::is_arithmetic_v<Member>) {
      return static_cast<double>(*static_cast<const Member*>(member));
    } else {
      return static_cast<const Member*>(member)->value;
    }
  }
  static void write(void* member, std::optional<double> value) {
    *static_cast<Member*>(member) =
        static_cast<Member>(is_whole ? std::round(value.value_or(0)) : value.value_or(0));
  }
};

template <class Inner>
struct NumberAccess<std::optional<Inner>> {
  static constexpr bool is_whole = NumberAccess<Inner>::is_whole;
  static std::optional<double> read(const void* member) {
    const auto& held = *static_cast<const std::optional<Inner>*>(member);
    return held ? NumberAccess<Inner>::read(&*held) : std::nullopt;
  }
  static void write(void* member, std::optional<double> value) {
    auto& held = *static_cast<std::optional<Inner>*>(member);
    value ? NumberAccess<Inner>::write(&held.emplace(), value) : held.reset();
  }
};

template <class Member>
Key::Number number_in(Member& member) {
  return {&member, NumberAccess<Member>::read, NumberAccess<Member>::write, NumberAccess<Member>::is_whole};
}

/// The YAML keys of one object. They point into that object, so they must not outlive it.
class Keys {
 public:
  template <class Member>
  Key& add(KeyText path, Member& member, KeyText meaning) {
    Key& key = start(std::move(path), std::move(meaning));
    if constexpr (std::is_enum_v<Member>) {
      static constexpr auto names = names_of(Member{});
      key.target = Key::Choice{
          names, &member,
          [](const void* held) { return static_cast<std::size_t>(*static_cast<const Member*>(held)); },
          [](void* held, std::size_t index) { *static_cast<Member*>(held) = static_cast<Member>(index); }};
    } else if constexpr (std::is_same_v<Member, bool> || std::is_same_v<Member, std::string>) {
      key.target = &member;
    } else {
      key.target = number_in(member);
    }
    return key;
  }

  template <Dimension D>
  Key& add(KeyText path, Quantity<D>& member, std::string_view unit, KeyText meaning) {
    assert(dimension_of(unit) == D);
    return with_unit(add(std::move(path), member, std::move(meaning)), unit);
  }

  template <Dimension D>
  Key& add(KeyText path, std::optional<Quantity<D>>& member, std::string_view unit, KeyText meaning) {
    assert(dimension_of(unit) == D);
    return with_unit(add(std::move(path), member, std::move(meaning)), unit);
  }

  Key& add(KeyText path, Reference& member, CatalogueKind catalogue_kind, KeyText meaning);

  /// A key that chooses a variant's alternative. `Names` is an enum of the alternatives, in order.
  template <class Names, class... Alternatives>
  Key& add_variant(KeyText path, std::variant<Alternatives...>& member, KeyText meaning) {
    using Variant = std::variant<Alternatives...>;
    static constexpr auto names = names_of(Names{});
    Key& key = start(std::move(path), std::move(meaning));
    key.target = Key::Choice{names, &member,
                             [](const void* held) { return static_cast<const Variant*>(held)->index(); },
                             [](void* held, std::size_t index) {
                               auto& variant = *static_cast<Variant*>(held);
                               if (variant.index() != index)
                                 variant = std::array{Variant(Alternatives{})...}.at(index);
                             }};
    return key;
  }

  /// The object to bind one alternative's keys to: the variant's value if it holds that alternative, or else
  /// a dummy that lives as long as these keys.
  template <class Alternative, class Variant>
  Alternative& alternative(Variant& variant) {
    if (auto* own = std::get_if<Alternative>(&variant)) return *own;
    auto spare = std::make_shared<Alternative>();
    owned_.push_back(spare);
    return *spare;
  }

  /// Adds `version`, which every format has so that a later one can be told apart.
  void add_version(std::int64_t& member) {
    add("version", member, "The version of this file format.").between(1, 1).affects = Affects::Labels;
  }

  /// Gives this scope to the keys that `declare` adds.
  template <class Declare>
  void add_scoped(std::string_view scope, Declare declare) {
    std::size_t next = keys_.size();
    for (declare(); next < keys_.size(); ++next) keys_[next].only_for(scope);
  }

  /// Marks the keys that `declare` adds for Monte Carlo sampling (`Key::is_sampled`).
  template <class Declare>
  void add_sampled(Declare declare) {
    std::size_t next = keys_.size();
    for (declare(); next < keys_.size(); ++next) keys_[next].sampled();
  }

  /// Sets the default `Key::affects` of the keys that `declare` adds.
  template <class Declare>
  void add_affecting(Affects affects, Declare declare) {
    const Affects outer = std::exchange(affects_, affects);
    declare();
    affects_ = outer;
  }

  void reserve(std::size_t count) { keys_.reserve(count); }

  void require_all() {
    for (Key& key : keys_) key.required();
  }

  const std::vector<Key>& all() const { return keys_; }

  /// The key that a setting names. Throws with a suggestion if there is none.
  const Key& find(const Setting& setting) const;

  void assign(const Settings& settings) const;

  /// Throws if `given` lacks a required key that is unscoped or has this scope.
  void check_required(const Settings& given, const Location& where, std::string_view scope = {}) const;

 private:
  Key& start(KeyText path, KeyText meaning);
  static Key& with_unit(Key& key, std::string_view unit) {
    key.unit = unit;
    return key;
  }

  std::vector<Key> keys_;
  Affects affects_ = Affects::Timing;
  std::vector<std::shared_ptr<const void>> owned_;
};

/// Applies `settings` and then the file to `object`, whose keys `declare` lists. Returns all the settings.
template <class Object>
Settings load_into(Object& object, const SourceFile& file, Keys (*declare)(Object&), Settings settings = {}) {
  const Settings own = flatten(parse_yaml(file), file.folder);
  settings.insert(settings.end(), own.begin(), own.end());
  const Keys keys = declare(object);
  keys.assign(settings);
  keys.check_required(settings, {file.name, 1, 1});
  return settings;
}

}  // namespace tcosim::inline support
