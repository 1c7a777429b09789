#include "tcosim/kernel/expr/signature.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/kernel/expr/signature_print.hpp"

namespace tcosim::kernel {
namespace {

constexpr std::int64_t knob_limit = 1 << 24;

void check_sizes(const Signature& signature, const SymbolValues& values) {
  const SymbolSet unknown = ~signature.symbols_of(SymbolKind::Size);
  Evaluator evaluator;
  evaluator.bind(signature.pool, values, unknown);
  for (const Tensor& tensor : signature.tensors)
    for (const ExprId side : tensor.shape)
      if (evaluator.indices_in(side) == 0 && evaluator[side] < 1)
        throw InputError(tensor.where, fmt::format("with these sizes, the side '{}' of '{}' is not positive",
                                                   print_expression(signature, side), tensor.name));
  for (const Requirement& requirement : signature.requirements)
    if (evaluator.indices_in(requirement.condition) == 0 && evaluator[requirement.condition] == 0)
      throw InputError(requirement.where, fmt::format("{} needs sizes with {}", signature.name,
                                                      print_expression(signature, requirement.condition)));
  if (evaluator.failed())
    throw InputError(
        {}, fmt::format("with these sizes, an index of {} overflows or divides by zero", signature.name));
}

}  // namespace

std::int64_t Symbol::max_value() const {
  if (kind == SymbolKind::Size) return size_limit;
  return knob != KnobKind::Tile && most > 0 ? most : knob_limit;
}

bool Access::is_gather() const {
  return std::ranges::any_of(axes, [](const Axis& axis) { return axis.offset == no_expr; });
}

SymbolId Signature::find_symbol(std::string_view wanted) const {
  const auto found = std::ranges::find(symbols, wanted, &Symbol::name);
  return found == symbols.end() ? no_symbol : static_cast<SymbolId>(found - symbols.begin());
}

int Signature::find_tensor(std::string_view wanted) const {
  const auto found = std::ranges::find(tensors, wanted, &Tensor::name);
  return found == tensors.end() ? -1 : static_cast<int>(found - tensors.begin());
}

SymbolSet Signature::symbols_of(SymbolKind kind) const {
  SymbolSet set = 0;
  for (SymbolId id = 0; id < std::ssize(symbols); ++id)
    if (symbols[id].kind == kind) set |= set_of(id);
  return set;
}

std::vector<std::string> Signature::symbol_names(SymbolKind kind) const {
  std::vector<std::string> names;
  for (const Symbol& symbol : symbols)
    if (symbol.kind == kind) names.push_back(symbol.name);
  return names;
}

void Signature::assign(SymbolKind kind, const Settings& settings, SymbolValues& values) const {
  for (const Setting& setting : settings) {
    const SymbolId id = find_symbol(setting.path);
    const bool is_size = kind == SymbolKind::Size;
    if (id == no_symbol || symbols[id].kind != kind)
      throw InputError(setting.key_where,
                       fmt::format("{} has no {} '{}'", name, is_size ? "size" : "knob", setting.path),
                       suggest(setting.path, symbol_names(kind)));
    // A size that defaults to 0 is a switch, and may be off.
    const bool may_be_zero = is_size && symbols[id].value.has_value();
    values[id] = parse_count(setting, may_be_zero ? 0 : 1, symbols[id].max_value());
  }
}

SymbolValues Signature::bind(const Settings& arguments, const Settings& schedule) const {
  SymbolValues values;
  for (const Symbol& symbol : symbols) values.push_back(symbol.value.value_or(0));
  assign(SymbolKind::Size, arguments, values);
  assign(SymbolKind::Knob, schedule, values);
  std::vector<std::string> missing;
  for (SymbolId id = 0; id < std::ssize(symbols); ++id)
    if (symbols[id].kind == SymbolKind::Size && !symbols[id].value && values[id] == 0)
      missing.push_back(symbols[id].name);
  if (!missing.empty())
    throw InputError({}, fmt::format("{} needs a value for {}", name, fmt::join(missing, ", ")),
                     fmt::format("add --arg {}=N", fmt::join(missing, "=N,")));
  check_sizes(*this, values);
  return values;
}

void Signature::verify_declarations() const {
  for (const Tensor& tensor : tensors)
    for (const ExprId side : tensor.shape) verify_scope(side, 0, tensor.where);
  for (const Requirement& requirement : requirements)
    verify_scope(requirement.condition, 0, requirement.where);
}

void Signature::verify_scope(ExprId id, SymbolSet scope, const Location& where) const {
  if (id == no_expr) return;
  const SymbolSet stray = pool[id].symbols & symbols_of(SymbolKind::Index) & ~scope;
  if (stray != 0)
    throw InputError(where,
                     fmt::format("the index '{}' cannot be used here", symbols[std::countr_zero(stray)].name),
                     "an index is visible only inside its grid or loop, and no shape may depend on one");
}

void Signature::verify_access(const Access& access, SymbolSet scope, const Location& where) const {
  const Tensor& tensor = tensors[access.tensor];
  if (access.axes.size() != tensor.shape.size())
    throw InputError(where, fmt::format("'{}' has {} axes, but {} are given", tensor.name,
                                        tensor.shape.size(), access.axes.size()));
  if (access.fragment)
    for (const ExprId id : {access.fragment->stride, access.fragment->pitch}) verify_scope(id, 0, where);
  for (const Access::Span& span : access.spans) {
    verify_scope(span.offset, scope, where);
    verify_scope(span.extent, 0, where);
    verify_scope(span.limit, 0, where);
  }
  for (const Access::Span& span : access.spans)
    scope = verify_loop({span.index, span.extent}, scope, 0, where);
  int ranges = 0;
  for (const Access::Axis& axis : access.axes) {
    verify_scope(axis.offset, scope, where);
    verify_scope(axis.extent, 0, where);
    if (axis.extent != no_expr) ++ranges;
  }
  if (!access.spans.empty() && ranges > 0)
    throw InputError(where, "with 'over', each axis is a single position",
                     "use the indices of 'over' in place of ranges");
  if (ranges > 2)
    throw InputError(where, fmt::format("a tile has at most two axes, but this has {}", ranges),
                     "give the other axes a single position");
}

SymbolSet Signature::verify_loop(Grid::Axis counter, SymbolSet scope, std::ptrdiff_t depth,
                                 const Location& where) const {
  verify_scope(counter.count, scope, where);
  if ((scope & set_of(counter.index)) != 0)
    throw InputError(where, fmt::format("the index '{}' is in use", symbols[counter.index].name),
                     "choose another name");
  if (depth > loop_depth_limit)
    throw InputError(where,
                     fmt::format("loops and conditions nest deeper than the limit of {}", loop_depth_limit));
  return scope | set_of(counter.index);
}

SymbolSet Signature::verify_grid(const Grid& grid) const {
  SymbolSet scope = 0;
  if (std::ssize(grid.axes) > rank_limit)
    throw InputError(grid.where, fmt::format("a grid has at most {} axes", rank_limit));
  for (const Grid::Axis& axis : grid.axes) {
    if ((scope & set_of(axis.index)) != 0)
      throw InputError(grid.where, fmt::format("the index '{}' is used twice", symbols[axis.index].name));
    verify_scope(axis.count, 0, grid.where);
    scope |= set_of(axis.index);
  }
  verify_scope(grid.group, 0, grid.where);
  verify_scope(grid.condition, 0, grid.where);
  if (grid.group != no_expr && grid.axes.size() < 2)
    throw InputError(grid.where, "'group' needs a grid of at least two axes");
  return scope;
}

}  // namespace tcosim::kernel
