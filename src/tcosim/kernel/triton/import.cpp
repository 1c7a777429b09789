#include "tcosim/kernel/triton/import.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "tcosim/kernel/blocked/verify.hpp"
#include "tcosim/kernel/triton/arithmetic.hpp"
#include "tcosim/kernel/triton/memory.hpp"
#include "tcosim/support/base/units.hpp"

namespace tcosim::kernel {
namespace ttir {
namespace {

/// Limits the operations visited: dry runs read a loop's body several times, which multiplies with nesting.
constexpr int step_limit = 200'000;
constexpr int block_depth_limit = 16;

using Values = std::vector<Value>;

/// Interprets a Triton function symbolically: follows its control flow, and tracks its values by name.
class Importer {
 public:
  Importer(const Operation& function, Settings& arguments) : function_(function), arguments_(arguments) {}

  Kernel run() {
    builder_.source = &function_;
    try {
      declare_arguments();
      declare_grid();
      run_block(function_.regions[0], 0, {}, {});
      memory_.finish();
    } catch (const Refusal& refusal) {
      throw InputError(
          builder_.source->where,
          fmt::format("cannot import '{}': {}", printable(builder_.source->name), refusal.what()),
          refusal.help);
    }
    relax_unused_sizes();
    verify(builder_.kernel);
    return std::move(builder_.kernel);
  }

 private:
  /// How a loop or an `if` passes on a value: as a tile, or as an integer that grows by `step` each trip.
  struct Carry {
    bool is_tile = false;
    bool flipped = false;
    Poly step;
  };

  Poly size(std::string_view name, std::optional<std::int64_t> usual = {}) {
    return algebra_.intern({Atom::Kind::Symbol, 0, builder_.add_symbol(name, SymbolKind::Size, usual)});
  }

  /// Unlike YAML keys, argument names are case-sensitive.
  const Setting* argument(const std::string& name) const {
    const auto found = std::ranges::find(arguments_, name, &Setting::path);
    return found == arguments_.end() ? nullptr : &*found;
  }

  /// Binds a scalar argument by name or position. If it becomes a size, its setting takes the size's name.
  Value scalar_argument(std::size_t position, ElementType element) {
    const std::string name = function_.values[position].substr(1);
    const auto is_meant = [&](const Setting& setting) {
      return setting.path == name || setting.path == std::to_string(position);
    };
    const auto given = std::ranges::find_if(arguments_, is_meant);
    if (given == arguments_.end()) return is_integer(element) ? Value::of(size(name)) : builder_.number(1);
    if (std::ranges::count_if(arguments_, is_meant) > 1)
      throw InputError(given->where, fmt::format("'{}' is given both by name and by position", name));
    const auto taken = [&](Value value) {
      arguments_.erase(given);
      return value;
    };
    if (!is_integer(element)) return taken(builder_.number(parse_number(given->text, given->where)));
    if (const auto value = whole_number(given->text); value && *value < 2) return taken(Value::of(*value));
    const Poly symbol = size(name);
    given->path = builder_.kernel.signature.symbols.back().name;
    return Value::of(symbol);
  }

  void declare_arguments() {
    const auto title =
        std::ranges::find_if(function_.words, [](const std::string& word) { return word[0] == '@'; });
    if (title == function_.words.end()) throw Refusal("it has no name");
    builder_.kernel.signature.name = Builder().fresh_name(*title);
    const std::vector<std::string>& names = function_.values;
    Values values;
    for (std::size_t at = 0; at < names.size(); ++at) {
      const Type& type = function_.type(at);
      if (type.kind != Type::Kind::Descriptor && !type.shape.empty()) throw Refusal("an argument is a tile");
      values.push_back(type.kind == Type::Kind::Number ? scalar_argument(at, element_of(type))
                                                       : memory_.add_argument(names[at], element_of(type)));
    }
    scopes_.emplace_back();
    for (std::size_t at = 0; at < names.size(); ++at) {
      // A descriptor from the host is followed by its shape and its strides.
      if (const Type& type = function_.type(at); type.kind == Type::Kind::Descriptor) {
        const std::size_t rank = type.shape.size();
        if (rank == 0 || at + 2 * rank >= names.size())
          throw Refusal("a descriptor lacks its shape and strides");
        values[at] = described(values[at], std::span(values).subspan(at + 1, 2 * rank));
        values[at].strides.back() = 1;
      }
      scopes_.back()[names[at]] = values[at];
    }
  }

  void declare_grid() {
    Grid& grid = builder_.kernel.grids[0].grid;
    grid.where = function_.where;
    Poly blocks = 1;
    for (const std::string axis : {"x", "y", "z"}) {
      const Poly count = size("grid_" + axis, 1);
      const SymbolId index = builder_.index("pid_" + axis);
      programs_[axis] = {
          algebra_.intern(
              {.kind = Atom::Kind::Symbol, .traits = by_program, .number = index, .parts = {count}}),
          count};
      memory_.grid.push_back(count.terms.begin()->first[0]);
      // Programs start with x changing fastest.
      grid.axes.insert(grid.axes.begin(), {index, builder_.expression(count)});
      blocks = blocks * count;
    }
    builder_.kernel.signature.requirements.push_back(
        {builder_.expression(algebra_.less(0, blocks)), function_.where});
  }

  /// Most strides only tell axes apart, so their values need not be given.
  void relax_unused_sizes() {
    Signature& signature = builder_.kernel.signature;
    SymbolSet used = 0;
    for (ExprId id = 0; id < signature.pool.size(); ++id) used |= signature.pool[id].symbols;
    for (SymbolId id = 0; id < std::ssize(signature.symbols); ++id)
      if (Symbol& symbol = signature.symbols[id]; symbol.kind == SymbolKind::Size && (used & set_of(id)) == 0)
        symbol.value = symbol.value.value_or(1);
  }

  const Value& named(const std::string& name) const {
    for (const auto& scope : std::views::reverse(scopes_)) {
      const auto found = scope.find(name);
      if (found == scope.end()) continue;
      if (found->second.flattened && builder_.source->name != "tt.reduce")
        throw Refusal("a tile that is reshaped to a vector can only be reduced");
      return found->second;
    }
    throw Refusal(fmt::format("'{}' is not defined here", printable(name)));
  }

  Values operands_of(const Operation& operation) const {
    Values values;
    for (const std::string& name : operation.values) values.push_back(named(name));
    return values;
  }

  static void expect(std::size_t given, std::size_t least, std::size_t most, std::string_view what) {
    if (given < least || given > most) throw Refusal(fmt::format("it cannot have {} {}", given, what));
  }

  /// Runs the operations from `at` on, with these names bound, and returns what they yield.
  Values run_block(const Region& region, std::size_t at, const std::vector<std::string>& names,
                   const Values& values) {
    if (std::ssize(scopes_) > block_depth_limit)
      throw Refusal(fmt::format("blocks nest deeper than the limit of {}", block_depth_limit));
    const Operation* owner = builder_.source;
    scopes_.emplace_back();
    for (std::size_t i = 0; i < names.size(); ++i) scopes_.back()[names[i]] = values[i];
    Values yielded;
    for (; at < region.size() && region[at].name != "tt.return"; ++at) {
      const Operation& operation = region[at];
      builder_.source = &operation;
      if (++steps_ > step_limit) throw Refusal("the kernel is too long to follow");
      if (operation.name == "scf.yield") {
        yielded = operands_of(operation);
        break;
      }
      if (operation.name == "cf.br" || operation.name == "cf.cond_br") {
        branch(region, at);
        break;
      }
      const Values results = execute(operation);
      expect(operation.results.size(), results.size(), results.size(), "results");
      for (std::size_t i = 0; i < results.size(); ++i) scopes_.back()[operation.results[i]] = results[i];
    }
    scopes_.pop_back();
    builder_.source = owner;
    return yielded;
  }

  Values execute(const Operation& operation) {
    const std::string& name = operation.name;
    if (name == "scf.for") return loop(operation);
    if (name == "scf.if") return condition(operation);
    if (name == "scf.while")
      throw Refusal("its trip count is not known when it starts",
                    "write a 'for' loop; if its count depends on data, --arg trips=N then gives it");
    // Hints and debugging do no work that matters.
    if (name == "llvm.intr.assume" || name == "tt.assert" || name == "tt.print" || name == "gpu.barrier")
      return {};
    const Values in = operands_of(operation);
    if (name == "tt.get_program_id" || name == "tt.get_num_programs") {
      const auto axis = programs_.find(operation.words.empty() ? "" : operation.words[0]);
      if (axis == programs_.end()) throw Refusal("its axis is not x, y or z");
      return {Value::of(axis->second[name == "tt.get_program_id" ? 0 : 1])};
    }
    if (name == "tt.load") {
      expect(in.size(), 1, 3, "operands");
      return {memory_.load(in[0], in.size() > 1 ? builder_.poly_of(in[1]) : 1,
                           in.size() > 2 ? std::optional(in[2]) : std::nullopt, sides_of(operation.type(0)))};
    }
    if (name == "tt.store") {
      expect(in.size(), 2, 3, "operands");
      memory_.store(in[0], in.size() > 2 ? builder_.poly_of(in[2]) : 1, in[1], sides_of(operation.type(0)));
      return {};
    }
    if (name == "tt.make_tensor_descriptor") {
      expect(in.size(), 3, 2 * rank_limit + 1, "operands");
      if (std::ranges::count(operation.words, "nan") > 0 || operation.attribute("padding") == "2")
        throw Refusal("it pads with NaN");
      return {described(in[0], std::span(in).subspan(1))};
    }
    if (name == "tt.descriptor_load" || name == "tt.descriptor_store") return transfer(operation, in);
    if (const std::optional<Value> value = compute(builder_, operation, in)) return {*value};
    throw InputError(operation.where, fmt::format("the operation '{}' is not supported", printable(name)),
                     "docs/ir.md lists what can be imported");
  }

  /// `numbers` are the shape and then the strides.
  Value described(Value pointer, std::span<const Value> numbers) {
    if (pointer.kind != Value::Kind::Pointer || numbers.size() % 2 != 0)
      throw Refusal("a descriptor needs a pointer, a shape and as many strides");
    pointer.kind = Value::Kind::Descriptor;
    for (std::size_t at = 0; at < numbers.size(); ++at)
      (2 * at < numbers.size() ? pointer.shape : pointer.strides).push_back(builder_.poly_of(numbers[at]));
    return pointer;
  }

  /// A descriptor's block is a tile of pointers, masked by the descriptor's shape.
  Values transfer(const Operation& operation, const Values& in) {
    if (in.empty() || in[0].kind != Value::Kind::Descriptor) throw Refusal("it needs a descriptor");
    const bool stores = operation.name == "tt.descriptor_store";
    const Value& descriptor = in[0];
    const std::size_t rank = descriptor.shape.size();
    expect(in.size(), rank + (stores ? 2 : 1), rank + (stores ? 2 : 1), "operands");
    const Sides sides = sides_of(operation.type(0));
    Value pointer{.kind = Value::Kind::Pointer, .poly = descriptor.poly, .argument = descriptor.argument};
    Poly mask = 1;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      Poly position = builder_.poly_of(in[1 + axis]);
      if (axis + 2 >= rank) {
        position =
            position + (axis + 1 == rank ? algebra_.lane(by_col, sides[1]) : algebra_.lane(by_row, sides[0]));
        mask = mask * algebra_.less(position, descriptor.shape[axis]);
      }
      pointer.poly = pointer.poly + algebra_.product(position, descriptor.strides[axis]);
    }
    if (!stores) return {memory_.load(pointer, mask, Value(), sides)};
    memory_.store(pointer, mask, in.back(), sides);
    return {};
  }

  /// The user-supplied size that replaces a data-dependent trip count or condition.
  Poly supplied_trips(const Operation& operation) {
    if (const auto found = trips_.find(&operation); found != trips_.end()) return found->second;
    const Poly count = size("trips", 1);
    const std::string& name = builder_.kernel.signature.symbols.back().name;
    if (argument(name) != nullptr) return trips_[&operation] = count;
    if (operation.name == "scf.for")
      throw Refusal("its trip count depends on data", fmt::format("give the count with --arg {}=N", name));
    throw Refusal("its condition depends on data",
                  fmt::format("add --arg {0}=1 if it holds, or {0}=0 if it does not", name));
  }

  Poly test_of(const Operation& operation) {
    expect(operation.values.size(), 1, 1, "operands");
    const Value& test = named(operation.values[0]);
    return builder_.is_index(test) ? test.poly : algebra_.less(0, supplied_trips(operation));
  }

  /// A dry run: returns the values of `body`, and discards the code that it emitted.
  template <class Body>
  Values trial(Body body) {
    const bool was_trial = std::exchange(builder_.is_trial, true);
    const std::size_t start = builder_.code().size();
    Values results = body();
    builder_.take_back(start);
    builder_.is_trial = was_trial;
    return results;
  }

  /// Emits a loop, or with no index an `if`. Tile carries are replaced in `values`, both for `body` and for
  /// the code after the loop. Returns what the body yields.
  template <class Body>
  Values repeat(const Operation& operation, SymbolId index, const Poly& count,
                const std::vector<Carry>& carries, Values& values, Body body) {
    const auto whole = [&](std::size_t i, const Value& value) {
      const Type& type = operation.type(i);
      return builder_.full(value, element_of(type), sides_of(type), carries[i].flipped);
    };
    const auto for_tiles = [&](auto action) {
      for (std::size_t i = 0; i < carries.size(); ++i)
        if (carries[i].is_tile) action(i);
    };
    for_tiles([&](std::size_t i) { values[i] = Value::of(whole(i, values[i]), carries[i].flipped); });
    const std::size_t start = builder_.open(index, count);
    for_tiles([&](std::size_t i) { values[i].operand = builder_.emit(TileOp::Carry, {values[i].operand}); });
    Values yielded = body();
    expect(yielded.size(), carries.size(), carries.size(), "yielded values");
    Values next = yielded;
    for_tiles([&](std::size_t i) { next[i].operand = whole(i, yielded[i]); });
    for_tiles([&](std::size_t i) { builder_.emit(TileOp::Yield, {values[i].operand, next[i].operand}); });
    builder_.close(start);
    return yielded;
  }

  /// Infers each carry's step from a dry run that took `before` to `after`. An integer with no fixed step
  /// becomes a tile. Returns whether a carry changed form, so that another dry run is needed.
  bool learn(std::vector<Carry>& carries, const Values& before, const Values& after, Traits own) {
    bool changed = false;
    for (std::size_t i = 0; i < carries.size(); ++i) {
      Carry& carry = carries[i];
      if (carry.is_tile) {
        if (after[i].flipped && !carry.flipped) changed = carry.flipped = true;
        continue;
      }
      carry.step = after[i].poly - before[i].poly;
      if (after[i].kind == before[i].kind && after[i].argument == before[i].argument &&
          after[i].shape == before[i].shape && after[i].strides == before[i].strides &&
          (algebra_.traits(carry.step) & (own | by_data)) == 0)
        continue;
      if (before[i].kind != Value::Kind::Integer)
        throw Refusal("a pointer that it carries does not move by the same step each time");
      changed = carry.is_tile = true;
    }
    return changed;
  }

  Values loop(const Operation& operation) {
    // The values are the index, the start, the end and the step; then each carry's name and first value.
    const std::vector<std::string>& written = operation.values;
    expect(written.size(), 4 + 2 * operation.results.size(), 4 + 2 * operation.results.size(), "operands");
    expect(operation.regions.size(), 1, 1, "regions");
    if (depth_ == loop_depth_limit)
      throw Refusal(fmt::format("loops nest deeper than the limit of {}", loop_depth_limit));
    const Poly first = builder_.poly_of(named(written[1]));
    const Poly span = builder_.poly_of(named(written[2])) - first;
    const Poly step = builder_.poly_of(named(written[3]));
    const Traits traits = algebra_.traits(span) | algebra_.traits(step);
    if ((traits & by_lane) != 0) throw Refusal("its bounds are tiles");
    const Poly count =
        (traits & by_data) != 0 ? supplied_trips(operation) : algebra_.binary(ExprOp::CeilDivide, span, step);
    const Traits own = by_loop(depth_++);
    const SymbolId index = builder_.index(fmt::format("trip_{}", depth_));
    const Poly trip =
        algebra_.intern({.kind = Atom::Kind::Symbol, .traits = own, .number = index, .parts = {count}});

    std::vector<std::string> names;
    Values initial;
    std::vector<Carry> carries;
    for (std::size_t at = 4; at < written.size(); at += 2) {
      names.push_back(written[at]);
      initial.push_back(named(written[at + 1]));
      carries.push_back({initial.back().kind == Value::Kind::Tile});
    }
    names.push_back(written[0]);
    Values values;
    // `added` gives what earlier trips have added to an integer or a pointer.
    const auto write = [&](auto added) {
      values = initial;
      for (std::size_t i = 0; i < carries.size(); ++i)
        if (!carries[i].is_tile) values[i].poly = values[i].poly + added(i);
      values.push_back(Value::of(first + algebra_.product(trip, step)));
      return repeat(operation, index, count, carries, values,
                    [&] { return run_block(operation.regions[0], 0, names, values); });
    };
    const auto unknown = [&](std::size_t i) {
      return algebra_.intern({Atom::Kind::Carried, own, static_cast<std::int64_t>(i)});
    };
    for (bool again = !carries.empty(); again;) {
      const Values after = trial([&] { return write(unknown); });
      again = learn(carries, values, after, own);
    }
    const std::size_t start = builder_.code().size();
    write([&](std::size_t i) { return algebra_.product(trip, carries[i].step); });
    memory_.check_loop(start, own);
    --depth_;
    values.pop_back();
    for (std::size_t i = 0; i < carries.size(); ++i)
      if (!carries[i].is_tile)
        values[i].poly = initial[i].poly + algebra_.binary(ExprOp::Max, count, 0) * carries[i].step;
    return values;
  }

  Values condition(const Operation& operation) {
    const std::size_t count = operation.results.size();
    expect(operation.regions.size(), count == 0 ? 1 : 2, 2, "regions");
    const Poly test = test_of(operation);
    const auto side = [&](std::size_t region) {
      Values yielded = run_block(operation.regions[region], 0, {}, {});
      expect(yielded.size(), count, count, "yielded values");
      return yielded;
    };
    if (const auto known = test.constant()) {
      if (*known != 0) return side(0);
      return operation.regions.size() == 2 ? side(1) : Values{};
    }
    std::vector<Carry> carries(count);
    for (std::size_t region = 0; region < 2 && count > 0; ++region) {
      const Values yielded = trial([&] { return side(region); });
      for (std::size_t i = 0; i < count; ++i) {
        carries[i].is_tile |=
            yielded[i].kind == Value::Kind::Tile || (algebra_.traits(yielded[i].poly) & by_data) != 0;
        carries[i].flipped |= yielded[i].flipped;
      }
    }
    Values values(count);
    std::array<Values, 2> yielded;
    for (std::size_t region = 0; region < operation.regions.size(); ++region)
      yielded[region] = repeat(operation, no_symbol, region == 0 ? test : algebra_.equal(test, 0), carries,
                               values, [&] { return side(region); });
    for (std::size_t i = 0; i < count; ++i)
      if (!carries[i].is_tile)
        values[i] = choose(builder_, Value::of(test), yielded[0][i], yielded[1][i], operation.type(i));
    return values;
  }

  /// An early `return` splits a function into blocks. Each side of a branch runs on to the function's end.
  void branch(const Region& region, std::size_t at) {
    const Operation& operation = region[at];
    const bool is_conditional = operation.name == "cf.cond_br";
    if (operation.values.size() > (is_conditional ? 1 : 0)) throw Refusal("it passes values to a block");
    Poly test = is_conditional ? test_of(operation) : 1;
    for (const std::string& label : operation.words) {
      if (label[0] != '^') continue;
      const std::size_t target = std::ranges::find(region, label, &Operation::name) - region.begin();
      if (target <= at || target == region.size())
        throw Refusal(fmt::format("no later block is named '{}'", printable(label)));
      if (test == 1) {
        run_block(region, target + 1, {}, {});
      } else if (test != 0 && target + 1 < region.size() && region[target + 1].name != "tt.return") {
        const std::size_t start = builder_.open(no_symbol, test);
        run_block(region, target + 1, {}, {});
        builder_.close(start);
      }
      test = algebra_.equal(test, 0);
    }
  }

  const Operation& function_;
  Settings& arguments_;
  Builder builder_;
  Algebra& algebra_ = builder_.algebra;
  Memory memory_{builder_};
  std::vector<std::map<std::string, Value>> scopes_;
  /// For each axis of the grid, the program's id and the number of programs.
  std::map<std::string, std::array<Poly, 2>> programs_;
  std::map<const Operation*, Poly> trips_;
  int depth_ = 0;
  int steps_ = 0;
};

}  // namespace
}  // namespace ttir

bool is_triton_ir(const SourceFile& file) {
  const std::string name = lower_case(file.name);
  if (name.ends_with(".ttir") || name.ends_with(".ttgir")) return true;
  // Aliases of locations and comments may come first.
  for (std::string_view rest = trim(file.text); !rest.empty();) {
    const std::string_view line = trim(rest.substr(0, rest.find('\n')));
    if (!line.empty() && !line.starts_with('#') && !line.starts_with("//"))
      return line.starts_with("module {") || line.starts_with("module attributes") ||
             line.starts_with("tt.func ");
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  }
  return false;
}

Kernel import_triton(const SourceFile& file, Settings& arguments) {
  const ttir::Operation function = ttir::parse_function(file);
  return ttir::Importer(function, arguments).run();
}

Kernel import_triton(const SourceFile& file) {
  Settings none;
  return import_triton(file, none);
}

}  // namespace tcosim::kernel
