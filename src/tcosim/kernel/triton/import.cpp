#include "tcosim/kernel/triton/import.hpp"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "tcosim/kernel/blocked/dataflow.hpp"
#include "tcosim/kernel/blocked/verify.hpp"
#include "tcosim/kernel/triton/arguments.hpp"
#include "tcosim/kernel/triton/arithmetic.hpp"
#include "tcosim/kernel/triton/carries.hpp"
#include "tcosim/kernel/triton/functions.hpp"
#include "tcosim/kernel/triton/pointers.hpp"
#include "tcosim/kernel/triton/recurrences.hpp"
#include "tcosim/kernel/triton/reductions.hpp"
#include "tcosim/kernel/triton/shapes.hpp"
#include "tcosim/kernel/triton/tensors.hpp"

namespace tcosim::kernel {
namespace ttir {
namespace {

/// Limits the operations visited: dry runs read a loop's body several times, which multiplies with nesting.
constexpr int step_limit = 1'000'000;
constexpr int block_depth_limit = 24;

/// Interprets a Triton function symbolically: follows its control flow, and tracks its values by name.
class Importer {
 public:
  Importer(const Module& module, const Settings& arguments)
      : module_(module), arguments_(builder_, arguments) {}

  /// Sets the arguments that remain.
  Kernel run(Settings& remaining) {
    const Operation& function = module_.kernel;
    builder_.source = &function;
    try {
      builder_.kernel.signature.name = Builder().fresh_name(function.function_name());
      const Values parameters = arguments_.bind(function, memory_);
      declare_grid();
      const auto body = [&] { return run_block(function.regions[0], 0, function.values, parameters); };
      arguments_.find_places(body);
      body();
      declare_tensors(builder_, memory_.buffers, memory_.transfers, arguments_.values());
      // Most strides only tell axes apart, so their values need not be given.
      builder_.relax_unused_sizes();
      mark_alignment(builder_, memory_.buffers, memory_.transfers);
    } catch (const Refusal& refusal) {
      throw InputError(
          builder_.source->where,
          fmt::format("cannot import '{}': {}", printable(builder_.source->name), refusal.what()),
          refusal.help);
    }
    remaining = arguments_.remaining();
    hoist_invariants(builder_.kernel.signature.pool, builder_.code());
    sink_resets(builder_.code());
    verify(builder_.kernel);
    return std::move(builder_.kernel);
  }

 private:
  void declare_grid() {
    Grid& grid = builder_.kernel.grids[0].grid;
    grid.where = module_.kernel.where;
    Poly blocks = 1;
    for (const std::string axis : {"x", "y", "z"}) {
      const Poly count = builder_.size("grid_" + axis, 1);
      const ExprId written = builder_.expression(count);
      programs_[axis] = {builder_.counter("pid_" + axis, by_program(axis[0] - 'x'), count), count};
      memory_.grid.push_back(count.terms.begin()->first[0]);
      // Programs start with x changing fastest.
      grid.axes.insert(grid.axes.begin(), {builder_.index("pid_" + axis), written});
      blocks = blocks * count;
    }
    builder_.kernel.signature.requirements.push_back(
        {builder_.expression(algebra_.less(0, blocks)), grid.where});
  }

  const Value& named(const std::string& name) const {
    for (const auto& scope : std::views::reverse(scopes_))
      if (const auto found = scope.find(name); found != scope.end()) return found->second;
    throw Refusal(fmt::format("'{}' is not defined here", printable(name)));
  }

  Values operands_of(const Operation& operation) const {
    Values values;
    for (const std::string& name : operation.values) values.push_back(named(name));
    return values;
  }

  static bool ends_block(const std::string& name) {
    return name == "scf.yield" || name == "scf.condition" || name.ends_with(".return");
  }

  /// Runs the operations from `at` on, with these names bound, and returns what they yield.
  Values run_block(const Region& region, std::size_t at, const std::vector<std::string>& names,
                   const Values& values) {
    if (std::ssize(scopes_) > block_depth_limit)
      throw Refusal(fmt::format("blocks nest deeper than the limit of {}", block_depth_limit));
    expect(values.size(), names.size(), names.size(), "arguments");
    const Operation* owner = builder_.source;
    scopes_.emplace_back();
    for (std::size_t i = 0; i < names.size(); ++i) scopes_.back()[names[i]] = values[i];
    Values yielded;
    for (; at < region.size(); ++at) {
      const Operation& operation = region[at];
      builder_.source = &operation;
      if (++steps_ > step_limit) throw Refusal("the kernel is too long to follow");
      if (ends_block(operation.name)) {
        yielded = operands_of(operation);
        break;
      }
      if (operation.name == "cf.br" || operation.name == "cf.cond_br") {
        jump(region, at);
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

  /// Runs a region whose arguments, if it has any, are named by its first label.
  Values run_region(const Region& region, const Values& values) {
    const bool has_label = !region.empty() && region[0].name.starts_with('^');
    return run_block(region, has_label ? 1 : 0, has_label ? region[0].values : std::vector<std::string>{},
                     values);
  }

  Values execute(const Operation& operation) {
    const std::string& name = operation.name;
    if (name == "scf.for") return for_loop(operation);
    if (name == "scf.while") return while_loop(operation);
    if (name == "scf.if") return condition(operation);
    // Hints and debugging do no work that matters.
    if (name == "llvm.intr.assume" || name == "tt.assert" || name == "tt.print" || name == "gpu.barrier")
      return {};
    const Values in = operands_of(operation);
    if (name == "tt.get_program_id" || name == "tt.get_num_programs") {
      const auto axis = programs_.find(operation.words.empty() ? "" : operation.words[0]);
      if (axis == programs_.end()) throw Refusal("its axis is not x, y or z");
      return {Value::of(axis->second[name == "tt.get_program_id" ? 0 : 1])};
    }
    if (name == "tt.call") return call(operation, in);
    if (name == "tt.elementwise_inline_asm") return run_assembly(builder_, operation, in);
    const Combiner combine = [&](const Values& values) { return run_region(operation.regions[0], values); };
    if (name == "tt.map_elementwise" && operation.regions.size() == 1) return combine(in);
    if (std::optional<Values> results = use_memory(builder_, memory_, operation, in)) return *results;
    if (std::optional<Values> results = rearrange(builder_, operation, in)) return *results;
    if (std::optional<Values> results = along_axis(builder_, operation, in, combine)) return *results;
    if (const std::optional<Value> value = compute(builder_, operation, in)) return {*value};
    throw InputError(operation.where, fmt::format("the operation '{}' is not supported", printable(name)),
                     "docs/ir.md lists what can be imported");
  }

  Values call(const Operation& operation, const Values& in) {
    const auto callee =
        std::ranges::find(module_.callees, operation.function_name(), &Operation::function_name);
    if (callee == module_.callees.end() || callee->regions.size() != 1)
      throw Refusal("the file does not define its function");
    return run_block(callee->regions[0], 0, callee->values, in);
  }

  /// Reads `%name = %first` from `at` on, and returns the names.
  std::vector<std::string> carried_names(const Operation& loop, std::size_t at, Values& initial) const {
    std::vector<std::string> names;
    for (; at + 1 < loop.values.size(); at += 2) {
      names.push_back(loop.values[at]);
      initial.push_back(named(loop.values[at + 1]));
    }
    return names;
  }

  /// Runs a loop's body on its carries, where its index is `trip`.
  using Body = std::function<Values(const Values&, const Poly& trip)>;

  static std::string role_of(int depth) { return fmt::format("trip_{}", depth); }

  /// The trait of the index of a loop that opens here.
  Traits next_loop() const {
    if (depth_ == loop_depth_limit)
      throw Refusal(fmt::format("loops nest deeper than the limit of {}", loop_depth_limit));
    return by_loop(depth_);
  }

  /// Emits a loop, and returns its carries' last values. `count` may use what dry runs have taught them.
  Values iterate(Carries& carries, const std::function<Poly()>& count, const Body& body) {
    const Traits own = next_loop();
    const std::string role = role_of(++depth_);
    Poly trip = builder_.counter(role, own, size_limit);
    const Carries::Body one_trip = [&](const Values& values) {
      const bool was_conditional = std::exchange(memory_.is_conditional, false);
      Values next = body(values, trip);
      memory_.is_conditional = was_conditional;
      return next;
    };
    carries.learn_steps(own, one_trip);
    const Poly trips = count();
    trip = builder_.counter(role, own, trips);
    const std::size_t before = builder_.code().size();
    carries.repeat(builder_.index(role), trip, trips, one_trip);
    if (const std::int64_t stages = whole_number(builder_.source->attribute("tt.num_stages")).value_or(-1);
        stages >= 0) {
      const auto code = std::span(builder_.code()).subspan(before);
      std::ranges::find(code, TileOp::Loop, &TileInstruction::op)->stages =
          builder_.expression(std::max<std::int64_t>(stages, 1));
    }
    builder_.end_counter(own);
    --depth_;
    return carries.after(algebra_.binary(ExprOp::Max, trips, 0));
  }

  Values for_loop(const Operation& operation) {
    // The values are the index, the start, the end and the step; then each carry's name and first value.
    const std::vector<std::string>& written = operation.values;
    expect(written.size(), 4 + 2 * operation.results.size(), 4 + 2 * operation.results.size(), "operands");
    expect(operation.regions.size(), 1, 1, "regions");
    const Poly first = builder_.poly_of(named(written[1]));
    const Poly span = builder_.poly_of(named(written[2])) - first;
    const Poly step = builder_.poly_of(named(written[3]));
    const Traits traits = algebra_.traits(span) | algebra_.traits(step);
    if ((traits & by_lane) != 0) throw Refusal("its bounds are tiles");
    Poly count = (traits & by_data) != 0 ? arguments_.trips(operation)
                                         : algebra_.binary(ExprOp::CeilDivide, span, step);
    Values initial;
    std::vector<std::string> names = carried_names(operation, 4, initial);
    names.push_back(written[0]);
    const Body body = [&](Values values, const Poly& trip) {
      values.push_back(Value::of(first + algebra_.product(trip, step)));
      return run_block(operation.regions[0], 0, names, values);
    };
    Carries carries(builder_, operation, initial);
    const std::optional<Cycle> cycle = find_cycle(builder_, next_loop(), initial, count,
                                                  [&](const Values& values) { return body(values, 0); });
    if (!cycle) return iterate(carries, [&] { return count; }, body);
    return iterate(
        carries, [&] { return cycle->rounds; },
        [&](const Values& values, const Poly& round) {
          return run_round(operation, *cycle, values, [&](const Values& inner, const Poly& at) {
            return body(inner, round * cycle->period + at);
          });
        });
  }

  /// Emits the steps of one round of a flattened loop. Its counter and its held values need no carrying.
  Values run_round(const Operation& operation, const Cycle& cycle, const Values& initial, const Body& body) {
    const Traits own = next_loop();
    const Poly step = builder_.counter(role_of(++depth_), own, cycle.period);
    Values counted = initial;
    counted[cycle.carry].poly = cycle.first + step;
    const std::map<std::size_t, Poly> held =
        find_held(builder_, step, counted, [&](const Values& values) { return body(values, step); });
    --depth_;
    Carries carries(builder_, operation, initial);
    Values last = iterate(
        carries, [&] { return cycle.period; },
        [&](const Values& values, const Poly&) {
          Values given = values;
          given[cycle.carry] = counted[cycle.carry];
          for (const auto& [i, later] : held)
            given[i].poly = later + algebra_.equal(step, 0) * (initial[i].poly - later);
          Values next = body(given, step);
          next[cycle.carry] = values[cycle.carry];
          for (const auto& [i, later] : held) next[i] = values[i];
          return next;
        });
    for (const auto& [i, later] : held) last[i].poly = later;
    return last;
  }

  /// The first region tests the carries and passes values on: to the second region, or as the results.
  Values while_loop(const Operation& operation) {
    expect(operation.regions.size(), 2, 2, "regions");
    Values initial;
    const std::vector<std::string> names = carried_names(operation, 0, initial);
    const auto test = [&](const Values& values) {
      Values passed = run_block(operation.regions[0], 0, names, values);
      expect(passed.size(), operation.results.size() + 1, operation.results.size() + 1, "yielded values");
      return passed;
    };
    const auto rest = [](const Values& passed) { return Values(passed.begin() + 1, passed.end()); };
    Carries carries(builder_, operation, initial);
    const auto count = [&] {
      const std::optional<Poly> known = trips_until_false(
          builder_, by_loop(depth_ - 1), [&](const Poly& trips) { return test(carries.after(trips))[0]; });
      if (known) return *known;
      return operation.regions[1].size() == 1 ? arguments_.waits(operation) : arguments_.trips(operation);
    };
    return rest(test(iterate(carries, count, [&](const Values& values, const Poly&) {
      return run_region(operation.regions[1], rest(test(values)));
    })));
  }

  /// The test of a condition. It depends on data only if the caller did not say how it comes out.
  Poly test_of(const Operation& operation) {
    expect(operation.values.size(), 1, operation.name == "scf.if" ? 1 : operation.values.size(), "operands");
    const Poly test = builder_.poly_of(named(operation.values[0]));
    const Traits traits = algebra_.traits(test);
    return (traits & by_data) == 0 || (traits & by_lane) != 0 ? test
                                                              : arguments_.outcome(operation).value_or(test);
  }

  bool needs_predicate(const Poly& test) const { return (algebra_.traits(test) & (by_data | by_lane)) != 0; }

  /// Runs code whether or not a test holds, but lets it store only where that does.
  Values predicated(const Poly& test, const std::function<Values()>& body) {
    const Poly outer = std::exchange(memory_.predicate, memory_.predicate * test);
    Values results = body();
    memory_.predicate = outer;
    return results;
  }

  Values condition(const Operation& operation) {
    const std::size_t count = operation.results.size();
    expect(operation.regions.size(), count == 0 ? 1 : 2, 2, "regions");
    const Poly test = test_of(operation);
    std::vector<std::function<Values()>> sides;
    sides.reserve(operation.regions.size());
    for (const Region& region : operation.regions) {
      sides.emplace_back([&] {
        const bool was_conditional =
            std::exchange(memory_.is_conditional, memory_.is_conditional || !test.constant());
        Values yielded = run_block(region, 0, {}, {});
        memory_.is_conditional = was_conditional;
        expect(yielded.size(), count, count, "yielded values");
        return yielded;
      });
    }
    if (const auto known = test.constant())
      return *known != 0 ? sides[0]() : sides.size() == 2 ? sides[1]() : Values{};
    if (!needs_predicate(test)) return Carries(builder_, operation, Values(count)).branch(test, sides);
    Values results = predicated(test, sides[0]);
    const Values others = sides.size() == 2 ? predicated(algebra_.equal(test, 0), sides[1]) : Values{};
    for (std::size_t i = 0; i < count; ++i)
      results[i] = choose(builder_, Value::of(test), results[i], others[i], operation.type(i));
    return results;
  }

  /// An early `return` splits a function into blocks. Each side of a branch runs on to the function's end.
  void jump(const Region& region, std::size_t at) {
    const Operation& operation = region[at];
    const bool is_conditional = operation.name == "cf.cond_br";
    Poly test = is_conditional ? test_of(operation) : 1;
    const Values operands = operands_of(operation);
    std::span<const Value> passed = std::span(operands).subspan(is_conditional ? 1 : 0);
    for (const std::string& label : operation.words) {
      if (label[0] != '^') continue;
      const std::size_t target = std::ranges::find(region, label, &Operation::name) - region.begin();
      // Triton merges the blocks that only return, so one of those may lie before the branch.
      const bool returns = target + 1 < region.size() && region[target + 1].name == "tt.return";
      if ((target <= at && !returns) || target == region.size())
        throw Refusal(fmt::format("no later block is named '{}'", printable(label)));
      const std::vector<std::string>& names = region[target].values;
      expect(passed.size(), names.size(), operands.size(), "arguments");
      const auto run = [&] {
        return run_block(region, target + 1, names, {passed.begin(), passed.begin() + std::ssize(names)});
      };
      if (test == 1 || needs_predicate(test)) {
        predicated(test, run);
      } else if (test != 0 && !returns) {
        const std::size_t start = builder_.open(no_symbol, test);
        run();
        builder_.close(start);
      }
      passed = passed.subspan(names.size());
      test = algebra_.equal(test, 0);
    }
  }

  const Module& module_;
  Builder builder_;
  Algebra& algebra_ = builder_.algebra;
  Memory memory_{builder_};
  Arguments arguments_;
  std::vector<std::map<std::string, Value>> scopes_;
  /// For each axis of the grid, the program's id and the number of programs.
  std::map<std::string, std::array<Poly, 2>> programs_;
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
  const ttir::Module module = ttir::parse_module(file);
  return ttir::Importer(module, arguments).run(arguments);
}

Kernel import_triton(const SourceFile& file) {
  Settings none;
  return import_triton(file, none);
}

}  // namespace tcosim::kernel
