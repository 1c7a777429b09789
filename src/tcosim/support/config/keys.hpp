#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <variant>

#include "tcosim/support/base/units.hpp"
#include "tcosim/support/config/catalogue.hpp"
#include "tcosim/support/config/setting.hpp"

namespace tcosim::inline support {

/// One key of a YAML format, tied to the member that it sets. Parsing, `--set`, sweeping, `inspect` and
/// the reference page all come from this one declaration.
struct Key {
  struct Choice {
    std::vector<std::string> names;
    std::function<std::size_t()> get;
    std::function<void(std::size_t)> set;
  };
  struct Entry {
    CatalogueKind catalogue_kind;
    Reference* reference;
  };

  std::string path;
  std::string meaning;
  std::variant<double*, std::int64_t*, bool*, std::string*, Choice, Entry> target;
  /// The customary unit of a quantity; empty for a plain number.
  std::string_view unit;
  double least = 0;
  double most = 1e18;
  bool must_be_positive = false;
  bool is_required = false;
  /// A constant that measuring reveals and datasheets do not. Relatives share these.
  bool is_measured = false;
  /// The plausible values of a measured constant that `calibrate` may fit; zeros if it may not.
  double fit_low = 0;
  double fit_high = 0;
  /// Whether a study's `uncertainty` draws it from the range that its file gives.
  bool is_drawn = false;
  /// The kind of thing that alone has this key, such as a style of core; empty if all do.
  std::string_view scope;

  Key& between(double low, double high);
  Key& positive();
  Key& required();
  Key& measured();
  Key& drawn();
  Key& fitted(double low, double high);
  Key& only_for(std::string_view kind);

  bool is_numeric() const;
  /// Reads a numeric key's value in base units, whatever its limits.
  double number(const Setting& setting) const;
  /// A number in base units, as a file would give it.
  std::string spell(double value) const;
  void assign(const Setting& setting) const;
  /// The member's present value, as a file would give it.
  std::string value() const;
  /// Whether the same key of another object has the same `value`.
  bool agrees_with(const Key& other) const;
  /// What the key accepts, in words.
  std::string accepts() const;
};

/// The keys of one object. It points into that object, so it must not outlive it.
class Keys {
 public:
  template <class Member>
    requires(!std::is_enum_v<Member>)
  Key& add(std::string path, Member& member, std::string meaning) {
    return keys_.emplace_back(Key{std::move(path), std::move(meaning), &member});
  }

  template <class Enum>
    requires std::is_enum_v<Enum>
  Key& add(std::string path, Enum& member, std::string meaning) {
    Key::Choice choice{all_names<Enum>(), [&member] { return static_cast<std::size_t>(member); },
                       [&member](std::size_t index) { member = static_cast<Enum>(index); }};
    return keys_.emplace_back(Key{std::move(path), std::move(meaning), std::move(choice)});
  }

  template <Dimension D>
  Key& add(std::string path, Quantity<D>& member, std::string_view unit, std::string meaning) {
    if (dimension_of(unit) != D) throw std::logic_error("the unit of " + path + " does not suit its member");
    return keys_.emplace_back(Key{std::move(path), std::move(meaning), &member.value, unit});
  }

  Key& add(std::string path, Reference& member, CatalogueKind catalogue_kind, std::string meaning) {
    return keys_.emplace_back(Key{std::move(path), std::move(meaning), Key::Entry{catalogue_kind, &member}});
  }

  /// Adds `version`, which every format has so that a later one can be told apart.
  void add_version(std::int64_t& member) {
    add("version", member, "The version of this file format.").between(1, 1);
  }

  /// Gives this scope to the keys that `declare` adds.
  template <class Declare>
  void add_scoped(std::string_view scope, Declare declare) {
    std::size_t next = keys_.size();
    for (declare(); next < keys_.size(); ++next) keys_[next].only_for(scope);
  }

  /// Marks the keys that `declare` adds as drawn.
  template <class Declare>
  void add_drawn(Declare declare) {
    std::size_t next = keys_.size();
    for (declare(); next < keys_.size(); ++next) keys_[next].drawn();
  }

  void require_all() {
    for (Key& key : keys_) key.required();
  }

  const std::deque<Key>& all() const { return keys_; }

  /// The key that a setting names. Throws with a suggestion if there is none.
  const Key& find(const Setting& setting) const;

  void assign(const Settings& settings) const;

  /// Throws if `given` lacks a required key that is unscoped or has this scope.
  void check_required(const Settings& given, const Location& where, std::string_view scope = {}) const;

 private:
  std::deque<Key> keys_;
};

/// Reads a file whose keys `declare` lists into `object`, after `settings`. Returns them all.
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
