#include <algorithm>

#include "tcosim/kernel/passes/layout.hpp"
#include "tcosim/kernel/passes/passes.hpp"

namespace tcosim::kernel {
namespace {

/// Assigns buffers and their lifetimes, counted in steps. A step is any instruction but a vector one: chains
/// of those stream through a few registers, so only values that are live at a step need a buffer.
class Placer {
 public:
  Placer(Signature& signature, Launch& launch, bool is_simt)
      : signature_(signature),
        launch_(launch),
        code_(launch.streams.front().code),
        layout_(launch),
        is_simt_(is_simt) {
    for (const Instruction& instruction : code_)
      steps_before_.push_back(steps_before_.back() + (instruction.opcode == Opcode::Vector ? 0 : 1));
  }

  void run() {
    for (int value = 0; value < std::ssize(launch_.values); ++value)
      if (!layout_.mentions(value).empty()) launch_.values[value].buffer = buffer_for(value);
  }

 private:
  std::optional<Buffer> buffer_for(int value) {
    const std::vector<int>& mentions = layout_.mentions(value);
    int owner = layout_.scope(mentions.front());
    while (!layout_.contains(owner, mentions.back())) owner = layout_.scope(owner);
    // A value from outside a loop lives through all of it.
    int first = mentions.front();
    int last = mentions.back();
    for (int loop = layout_.scope(last); loop != owner; loop = layout_.scope(loop))
      if (code_[loop].counter.index != no_symbol) last = layout_.end_of(loop);

    Buffer buffer{.space = is_simt_ ? Space::Registers : Space::Scratchpad, .condition = condition_of(owner)};
    const bool is_loaded = layout_.is_loaded(value);
    const int loop = layout_.repeating_scope(first);
    const ExprId stages = !is_simt_ || loop == Layout::top
                              ? no_expr
                              : code_[code_[first].stages != no_expr ? first : loop].stages;
    const bool asks_for_pipeline = stages != no_expr && stages != signature_.pool.constant(1);
    if (is_simt_ && is_loaded &&
        (layout_.is_read_by(value, Opcode::Matrix) || multiplies(loop) || asks_for_pipeline))
      buffer.space = Space::Scratchpad;
    for (const int at : mentions) {
      const std::optional<Fragment>& fragment = code_[at].access.fragment;
      if (!fragment || !is_simt_) continue;
      buffer.space = fragment->is_shared ? Space::Scratchpad : Space::Registers;
      buffer.pitch = fragment->pitch;
      buffer.major = fragment->major;
    }
    // A SIMT block pipelines loads within its loops. A systolic core also pipelines across successive blocks.
    const bool is_pipelined = is_simt_ ? is_loaded && buffer.space == Space::Scratchpad && loop != Layout::top
                                       : is_loaded || layout_.is_read_by(value, Opcode::Store);
    if (is_pipelined) {
      buffer.depth = depth_of(code_[first], stages);
      first = is_simt_ ? loop : 0;
      last = is_simt_ ? layout_.end_of(loop) : static_cast<int>(code_.size() - 1);
    }
    buffer.first_step = steps_before_[first];
    buffer.last_step = steps_before_[last + 1] - 1;
    return buffer.first_step <= buffer.last_step ? std::optional(buffer) : std::nullopt;
  }

  /// The copies of a pipelined buffer, which `writer` fills in a loop that may fix its `stages`.
  ExprId depth_of(const Instruction& writer, ExprId stages) {
    if (!is_simt_) return passes::knob(signature_, stages_knob, {1, 2, 3, 4, 8});
    // The knob is there even if no loop uses it, since schedules name it.
    const ExprId knob = passes::knob(signature_, stages_knob, {1, 2, 3, 4, 6});
    const ExprId asked = stages == no_expr ? knob : stages;
    Expressions& pool = signature_.pool;
    if (writer.aligned == no_expr) return asked;
    const ExprId is_aligned = pool.binary(ExprOp::NotEqual, writer.aligned, pool.constant(0));
    return pool.binary(ExprOp::Max, pool.constant(1), pool.binary(ExprOp::Multiply, is_aligned, asked));
  }

  bool multiplies(int loop) const {
    return loop != Layout::top &&
           std::any_of(code_.begin() + loop, code_.begin() + layout_.end_of(loop),
                       [](const Instruction& instruction) { return instruction.opcode == Opcode::Matrix; });
  }

  /// The conjunction of the `if` conditions around a scope, counting only those that use no index.
  ExprId condition_of(int scope) {
    Expressions& pool = signature_.pool;
    ExprId all = no_expr;
    for (; scope != Layout::top; scope = layout_.scope(scope)) {
      const auto [index, test] = code_[scope].counter;
      if (index == no_symbol && (pool[test].symbols & signature_.symbols_of(SymbolKind::Index)) == 0)
        all = all == no_expr ? test : pool.binary(ExprOp::Multiply, test, all);
    }
    return all;
  }

  Signature& signature_;
  Launch& launch_;
  const std::vector<Instruction>& code_;
  Layout layout_;
  bool is_simt_;
  std::vector<int> steps_before_{0};
};

}  // namespace

void passes::place(Program& program, const hardware::Architecture& chip) {
  for (Launch& launch : program.launches)
    Placer(program.signature, launch, chip.compute.core.is_simt()).run();
}

}  // namespace tcosim::kernel
