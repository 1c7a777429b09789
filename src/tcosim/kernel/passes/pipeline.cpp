#include <algorithm>
#include <map>

#include "tcosim/kernel/passes/layout.hpp"
#include "tcosim/kernel/passes/passes.hpp"

namespace tcosim::kernel {
namespace {

enum class Role : std::uint8_t { Load, Compute, Store };
constexpr auto names_of(Role /*unused*/) { return name_list("load", "compute", "store"); }

/// Splits a launch into load, compute and store streams. Each buffer that passes between two streams gets two
/// tokens: one says that it is full, and one that it is free again.
class Pipeliner {
 public:
  Pipeliner(Signature& signature, Launch& launch)
      : launch_(launch),
        code_(launch.streams.front().code),
        layout_(launch),
        pool_(signature.pool),
        one_(signature.pool.constant(1)),
        added_(code_.size()) {}

  std::vector<Stream> run() {
    std::map<std::array<int, 3>, std::vector<int>> loads_by_use;
    for (int at = 0; at < std::ssize(code_); ++at) {
      if (code_[at].opcode == Opcode::Store) connect_store(at);
      if (code_[at].opcode != Opcode::Load) continue;
      // Indices that are loaded as they are need not pass through the compute stream, so the gather runs
      // ahead.
      if (!code_[at].operands.empty() && !layout_.is_loaded(code_[at].operands[0])) connect_positions(at);
      connect_update(at);
      const std::vector<int>& mentions = layout_.mentions(code_[at].result);
      const int scope = layout_.scope(at);
      loads_by_use[{scope, layout_.lifted(mentions[1], scope),
                    layout_.end_of(layout_.lifted(mentions.back(), scope))}]
          .push_back(at);
    }
    for (const auto& [use, loads] : loads_by_use) connect_loads(loads, use[1], use[2]);

    EnumArray<Role, Stream> streams;
    for (const Role role : values_of<Role>()) streams[role] = gather(role);
    if (!launch_.overlaps_blocks)
      retire(streams[streams[Role::Load].code.empty() ? Role::Compute : Role::Load], streams[Role::Store]);
    std::vector<Stream> used;
    std::ranges::copy_if(streams.values, std::back_inserter(used),
                         [](const Stream& stream) { return !stream.code.empty(); });
    return used;
  }

 private:
  struct Added {
    EnumArray<Role, std::vector<Instruction>> before;
    EnumArray<Role, std::vector<Instruction>> after;
  };

  int add_token(std::string name) {
    while (std::ranges::count(launch_.tokens, name) > 0) name += "_again";
    launch_.tokens.push_back(std::move(name));
    return static_cast<int>(launch_.tokens.size() - 1);
  }

  /// Adds a token that the stream `from` signals after position `after`, and `to` waits for before `before`.
  void connect(int value, const std::string& event, Role from, int after, Role to, int before,
               ExprId distance = no_expr) {
    const int token = add_token(launch_.values[value].name + "_" + event);
    added_[after].after[from].push_back(
        {.opcode = Opcode::Signal, .token = token, .where = code_[after].where});
    added_[before].before[to].push_back(
        {.opcode = Opcode::Wait, .token = token, .distance = distance, .where = code_[before].where});
  }

  /// Whether the buffer at this position is refilled, and so needs a token that says when it is free.
  bool is_reused(int position) const {
    return launch_.overlaps_blocks || layout_.repeating_scope(position) != Layout::top;
  }

  ExprId depth_of(int value) const {
    const ExprId depth = launch_.values[value].buffer.value_or(Buffer{}).depth;
    return depth == no_expr ? one_ : depth;
  }

  void connect_loads(const std::vector<int>& loads, int first_use, int last_use) {
    const int value = code_[loads.front()].result;
    connect(value, "loaded", Role::Load, loads.back(), Role::Compute, first_use);
    if (!is_reused(loads.front())) return;
    // Loads that travel together run only as far ahead as the shallowest of their pipelines allows.
    ExprId depth = depth_of(value);
    for (const int load : loads)
      if (const ExprId other = depth_of(code_[load].result); depth != one_ && other != one_ && other != depth)
        depth = pool_.binary(ExprOp::Min, depth, other);
    connect(value, "free", Role::Compute, last_use, Role::Load, loads.front(), depth);
  }

  /// The innermost scope that holds both positions.
  int common_scope(int a, int b) const {
    int scope = layout_.scope(a);
    while (!layout_.contains(scope, b)) scope = layout_.scope(scope);
    return scope;
  }

  /// A load waits for computed positions outside any loop that leaves them as they are.
  void connect_positions(int at) {
    const int positions = code_[at].operands[0];
    int before = 0;
    for (const int other : layout_.mentions(positions))
      if (code_[other].result == positions)
        before = std::max(before, layout_.lifted(at, common_scope(at, other)));
    connect(code_[at].result, "indexed", Role::Compute, before == at ? at : before - 1, Role::Load, before);
  }

  /// A load of a tensor that is updated in place waits for the last store to it.
  void connect_update(int at) {
    int store = at - 1;
    while (store >= 0 &&
           (code_[store].opcode != Opcode::Store || code_[store].access.tensor != code_[at].access.tensor))
      --store;
    if (store < 0) return;
    const int scope = common_scope(at, store);
    connect(code_[at].result, "updated", Role::Store, layout_.end_of(layout_.lifted(store, scope)),
            Role::Load, layout_.lifted(at, scope));
  }

  void connect_store(int at) {
    const int value = code_[at].operands[0];
    connect(value, "ready", Role::Compute, at, Role::Store, at);
    if (is_reused(at))
      connect(value, "stored", Role::Store, at, Role::Compute, layout_.mentions(value).front(),
              depth_of(value));
  }

  /// Makes the next block on the core wait until this block's last store is done.
  void retire(Stream& first, Stream& last) {
    const int token = add_token("retired");
    first.code.insert(
        first.code.begin(),
        {.opcode = Opcode::Wait, .token = token, .distance = one_, .where = launch_.grid.where});
    last.code.push_back({.opcode = Opcode::Signal, .token = token, .where = launch_.grid.where});
  }

  Stream gather(Role role) const {
    Stream stream{std::string(name_of(role))};
    std::vector<Instruction>& code = stream.code;
    for (std::size_t at = 0; at < code_.size(); ++at) {
      const Opcode opcode = code_[at].opcode;
      const Role owner = opcode == Opcode::Load    ? Role::Load
                         : opcode == Opcode::Store ? Role::Store
                                                   : Role::Compute;
      std::ranges::copy(added_[at].before[role], std::back_inserter(code));
      if (opcode == Opcode::End && code.back().opcode == Opcode::Loop) {
        code.pop_back();
      } else if (owner == role || opcode == Opcode::Loop || opcode == Opcode::End) {
        code.push_back(code_[at]);
      }
      std::ranges::copy(added_[at].after[role], std::back_inserter(code));
    }
    return stream;
  }

  Launch& launch_;
  const std::vector<Instruction>& code_;
  Layout layout_;
  Expressions& pool_;
  ExprId one_;
  std::vector<Added> added_;
};

}  // namespace

void passes::pipeline(Program& program, const hardware::Architecture& /*chip*/) {
  for (Launch& launch : program.launches) launch.streams = Pipeliner(program.signature, launch).run();
}

}  // namespace tcosim::kernel
