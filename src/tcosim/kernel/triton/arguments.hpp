#pragma once

#include "tcosim/kernel/triton/memory.hpp"

namespace tcosim::kernel::ttir {

/// Binds what the caller gave to a kernel's parameters, and to the loops and conditions that depend on data.
class Arguments {
 public:
  Arguments(Builder& builder, Settings given) : builder_(builder), given_(std::move(given)) {}

  /// The values of the function's parameters.
  Values bind(const Operation& function, Memory& memory);
  /// Finds the places that depend on data by dry runs of the kernel, and numbers them in the file's order.
  /// Conditions and waits take `trips` only if there is a fitting value for every place; otherwise loops do.
  void find_places(const std::function<Values()>& kernel);
  /// The count of a loop that depends on data.
  Poly trips(const Operation& loop);
  /// The same for a loop that only waits, as for a lock. Unless it is given, there is no wait.
  Poly waits(const Operation& loop);
  /// Whether a condition on data holds, if that is given.
  std::optional<Poly> outcome(const Operation& condition);

  /// The sizes whose values were given.
  const std::map<Poly, std::int64_t>& values() const { return values_; }
  /// The settings that name sizes of the finished kernel, or nothing that it knows. Call it last.
  Settings remaining();

 private:
  /// Unlike YAML keys, these names are case-sensitive.
  Settings::iterator find(const std::string& name, std::size_t position);
  Value scalar(const std::string& name, std::size_t position, ElementType element);
  const Setting* given_trips(std::size_t place) const;

  Builder& builder_;
  Settings given_;
  bool covers_conditions_ = true;
  /// Set during `find_places`.
  std::optional<std::vector<const Operation*>> found_;
  std::map<Poly, std::int64_t> values_;
  std::map<const Operation*, Poly> trips_;
};

}  // namespace tcosim::kernel::ttir
