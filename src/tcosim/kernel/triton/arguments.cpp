#include "tcosim/kernel/triton/arguments.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "tcosim/kernel/triton/pointers.hpp"
#include "tcosim/support/base/units.hpp"

namespace tcosim::kernel::ttir {
namespace {

std::string trips_name(std::size_t place) {
  return place == 0 ? "trips" : fmt::format("trips_{}", place + 1);
}

bool is_loop(const Operation& operation) {
  return operation.name == "scf.for" || operation.name == "scf.while";
}

}  // namespace

Settings::iterator Arguments::find(const std::string& name, std::size_t position) {
  const auto is_meant = [&](const Setting& setting) {
    return setting.path == name || setting.path == std::to_string(position);
  };
  const auto found = std::ranges::find_if(given_, is_meant);
  if (std::ranges::count_if(given_, is_meant) > 1)
    throw InputError(found->where, fmt::format("'{}' is given both by name and by position", name));
  return found;
}

/// If the argument becomes a size, its setting takes the size's name.
Value Arguments::scalar(const std::string& name, std::size_t position, ElementType element) {
  const auto found = find(name, position);
  if (found == given_.end()) return is_integer(element) ? Value::of(builder_.size(name)) : builder_.number(1);
  const auto taken = [&](Value value) {
    given_.erase(found);
    return value;
  };
  if (!is_integer(element)) return taken(builder_.number(parse_number(found->text, found->where)));
  const std::optional<std::int64_t> value = whole_number(found->text);
  // No size is this large, but a seed may be.
  if (value && *value > size_limit) return taken(Value::of(*value % size_limit));
  if (value && *value < 2) return taken(Value::of(*value));
  const Poly size = builder_.size(name);
  found->path = builder_.name_of_size(size);
  if (value) values_[size] = *value;
  return Value::of(size);
}

Values Arguments::bind(const Operation& function, Memory& memory) {
  const std::vector<std::string>& names = function.values;
  Values values;
  for (std::size_t at = 0; at < names.size(); ++at) {
    const Type& type = function.type(at);
    const std::string name = names[at].substr(1);
    if (type.kind != Type::Kind::Descriptor && !type.shape.empty()) throw Refusal("an argument is a tile");
    if (type.kind == Type::Kind::Number) {
      values.push_back(scalar(name, at, element_of(type)));
      continue;
    }
    Buffer buffer{name, element_of(type)};
    if (const auto count = find(name, at); count != given_.end()) {
      buffer.count = parse_count(*count, 0, size_limit);
      given_.erase(count);
    }
    values.push_back(memory.add_buffer(buffer));
  }
  for (std::size_t at = 0; at < names.size(); ++at) {
    const Type& type = function.type(at);
    if (type.kind != Type::Kind::Descriptor) continue;
    // A descriptor from the host is followed by its shape and its strides.
    const std::size_t rank = type.shape.size();
    if (rank == 0 || at + 2 * rank >= names.size()) throw Refusal("a descriptor lacks its shape and strides");
    values[at] = described(builder_, values[at], std::span(values).subspan(at + 1, 2 * rank));
    values[at].strides.back() = 1;
  }
  return values;
}

const Setting* Arguments::given_trips(std::size_t place) const {
  const auto found = std::ranges::find(given_, trips_name(place), &Setting::path);
  return found == given_.end() ? nullptr : &*found;
}

void Arguments::find_places(const std::function<Values()>& kernel) {
  const auto find = [&] {
    found_.emplace();
    builder_.dry_run(kernel);
    std::vector<const Operation*> places = *std::exchange(found_, std::nullopt);
    std::ranges::sort(places, {},
                      [](const Operation* each) { return std::pair(each->where.line, each->where.column); });
    return places;
  };
  std::vector<const Operation*> places = find();
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Setting* given = given_trips(i);
    covers_conditions_ &=
        given != nullptr && (is_loop(*places[i]) || given->text == "0" || given->text == "1");
  }
  if (!covers_conditions_) places = find();
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (given_trips(i) == nullptr) {
      builder_.source = places[i];
      throw Refusal(places[i]->name == "scf.for" ? "its trip count depends on data"
                                                 : "its trip count is not known when it starts",
                    fmt::format("give the count with --arg {}=N", trips_name(i)));
    }
    trips_[places[i]] = builder_.size(trips_name(i), 1);
  }
}

Poly Arguments::trips(const Operation& loop) {
  if (!found_) {
    if (!trips_.contains(&loop)) throw Refusal("it depends on data in a way that cannot be followed");
    return trips_.at(&loop);
  }
  if (std::ranges::count(*found_, &loop) == 0) found_->push_back(&loop);
  // Any size will do, as long as it is no constant.
  return builder_.algebra.intern({Atom::Kind::Symbol, 0, -1});
}

Poly Arguments::waits(const Operation& loop) { return covers_conditions_ ? trips(loop) : 0; }

std::optional<Poly> Arguments::outcome(const Operation& condition) {
  return covers_conditions_ ? std::optional(builder_.algebra.less(0, trips(condition))) : std::nullopt;
}

Settings Arguments::remaining() {
  const std::vector<std::string> left_out = builder_.add_unused_sizes();
  // Constants can switch a loop off, so one list of counts may be too long for some of a kernel's configs.
  std::erase_if(given_, [&](const Setting& setting) {
    const bool is_count = setting.path == "trips" ||
                          (setting.path.starts_with("trips_") && whole_number(setting.path.substr(6)));
    return std::ranges::count(left_out, setting.path) > 0 ||
           (is_count && builder_.kernel.signature.find_symbol(setting.path) == no_symbol);
  });
  return given_;
}

}  // namespace tcosim::kernel::ttir
