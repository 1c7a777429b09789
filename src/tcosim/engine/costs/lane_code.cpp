#include "tcosim/engine/costs/lane_code.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/engine/costs/cost.hpp"

namespace tcosim::engine {
namespace {

/// The slots of one VLIW word that are still free.
class Word {
 public:
  explicit Word(const hardware::Core& core)
      : core_(core), others_(static_cast<double>(core.vliw_slots() - 1)) {}

  bool take(hardware::IssueClass kind) {
    const double needed = core_.slots_of(kind);
    const hardware::Slot slot = core_.simt().slot[kind];
    if (slot != hardware::Slot::Last && needed <= others_) {
      others_ -= needed;
    } else if (slot != hardware::Slot::NotLast && has_last_ &&
               needed <= (slot == hardware::Slot::Any ? others_ : 0) + 1) {
      has_last_ = false;
      if (slot == hardware::Slot::Any) others_ -= std::max(0.0, needed - 1);
    } else if (is_empty_) {
      // An instruction too wide for one word takes several to itself.
      length_ = core_.cost_of(kind) / static_cast<double>(core_.vliw_slots());
      others_ = 0;
      has_last_ = false;
    } else {
      return false;
    }
    is_empty_ = false;
    return true;
  }

  double length() const { return length_; }

 private:
  const hardware::Core& core_;
  double others_;
  bool has_last_ = true;
  bool is_empty_ = true;
  double length_ = 1;
};

}  // namespace

void expand(const hardware::Core& core, const kernel::Instruction& instruction, ElementType type,
            std::int64_t rows, std::int64_t cols, std::int64_t warps, int source, std::vector<LaneOp>& ops) {
  if (instruction.is_vector(kernel::VectorOp::Fill)) return;
  const std::int64_t threads = warps * core.simt().warp_size;
  const int result = instruction.result;
  std::array operands{-1, -1, -1};
  std::copy_n(instruction.operands.begin(), std::min(operands.size(), instruction.operands.size()),
              operands.begin());
  const std::int64_t count = ceil_div(rows * cols, threads);
  const hardware::IssueClass add = kernel::issue_class(core, kernel::VectorOp::Add, type);
  if (instruction.opcode == kernel::Opcode::Vector) {
    const hardware::IssueClass kind = kernel::issue_class(core, instruction.vector_op, type);
    ops.push_back({kind, count, result, operands, source});
    if (instruction.vector_op == kernel::VectorOp::MultiplyAdd && core.needs_separate_add(kind))
      ops.push_back({add, count, result, {result, -1, -1}, source});
    return;
  }
  ops.push_back({add, count, result, operands, source});
  const std::int64_t sums = ceil_div(instruction.each_row ? rows : cols, threads);
  for (int left = exchanges_of(core, rows, cols, instruction.each_row, warps); left > 0; --left)
    for (const hardware::IssueClass kind : {hardware::IssueClass::Shuffle, add})
      ops.push_back({kind, sums, result, {result, -1, -1}, source});
  if (instruction.is_scan) ops.push_back({add, count, result, {result, -1, -1}, source});
}

std::span<const Bundle> Packer::pack(const hardware::Core& core, std::span<const LaneOp> ops) {
  ops_ = ops;
  progress_.clear();
  bundles_.clear();
  oldest_ = 0;
  std::size_t elements = 0;
  for (int op = 0; op < std::ssize(ops); ++op) {
    Progress& own = progress_.emplace_back(Progress{{-1, -1, -1}, elements});
    elements += ops[op].count;
    for (std::size_t i = 0; i < own.producers.size(); ++i)
      for (int earlier = op; earlier-- > 0 && own.producers[i] < 0;)
        if (ops[earlier].result == ops[op].operands[i]) own.producers[i] = earlier;
  }
  places_.resize(elements);
  if (core.vliw_slots() > 1) {
    fill_words(core);
  } else {
    interleave_pipes(core);
  }
  return bundles_;
}

bool Packer::find_inputs(std::size_t op, std::array<int, 3>& inputs) const {
  const Progress& own = progress_[op];
  if (own.issued == ops_[op].count) return false;
  inputs.fill(-1);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const int producer = own.producers[i];
    if (producer < 0) continue;
    // A smaller producer is broadcast, and a larger one is reduced.
    const std::int64_t needed = ceil_div((own.issued + 1) * ops_[producer].count, ops_[op].count);
    if (progress_[producer].issued < needed) return false;
    inputs[i] = places_[progress_[producer].first_place + needed - 1];
  }
  return true;
}

void Packer::place(std::size_t op, const std::array<int, 3>& inputs) {
  const auto last = static_cast<int>(bundles_.size() - 1);
  places_[progress_[op].first_place + progress_[op].issued++] = last;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (int& back = bundles_.back().reads[i]; inputs[i] >= 0 && (back == 0 || last - inputs[i] < back))
      back = last - inputs[i];
  while (oldest_ < ops_.size() && progress_[oldest_].issued == ops_[oldest_].count) ++oldest_;
}

void Packer::fill_words(const hardware::Core& core) {
  while (oldest_ < ops_.size()) {
    const auto position = static_cast<int>(bundles_.size());
    Bundle& bundle = bundles_.emplace_back(Bundle{.source = ops_[oldest_].source});
    Word word(core);
    for (std::size_t op = oldest_; op < ops_.size(); ++op) {
      for (std::array<int, 3> inputs{};
           find_inputs(op, inputs) && std::ranges::max(inputs) < position && word.take(ops_[op].kind);) {
        place(op, inputs);
        bundle.latency = std::max(bundle.latency, core.latency[ops_[op].kind]);
      }
    }
    bundle.cycles = word.length() * core.simt().warp_issue_cycles() / core.lane_efficiency;
  }
}

void Packer::interleave_pipes(const hardware::Core& core) {
  ready_.clear();
  std::array<double, 2> free{};
  while (oldest_ < ops_.size()) {
    std::size_t chosen = oldest_;
    std::array<int, 3> its_inputs{};
    std::pair earliest{HUGE_VAL, true};
    for (std::size_t op = oldest_; op < ops_.size(); ++op) {
      std::array<int, 3> inputs{};
      if (!find_inputs(op, inputs)) continue;
      const bool is_special = ops_[op].kind == hardware::IssueClass::Special;
      double start = free[is_special ? 1 : 0];
      for (const int input : inputs) start = std::max(start, input < 0 ? 0 : ready_[input]);
      // The slower pipe goes first, so that the other works in its shadow.
      if (const std::pair rank{start, !is_special}; rank < earliest)
        std::tie(earliest, chosen, its_inputs) = std::tuple{rank, op, inputs};
    }
    const LaneOp& op = ops_[chosen];
    const bool is_special = !earliest.second;
    const double cycles =
        core.cost_of(op.kind) * core.simt().warp_issue_cycles() / (is_special ? 1 : core.lane_efficiency);
    bundles_.push_back({is_special, cycles, core.latency[op.kind], {}, op.source});
    place(chosen, its_inputs);
    free[is_special ? 1 : 0] = earliest.first + cycles;
    ready_.push_back(earliest.first + std::max(cycles, core.latency[op.kind]));
  }
}

int index_operations(const kernel::Instruction& instruction, const kernel::Evaluator& values) {
  // A loop increments its counter, and compares it.
  if (instruction.opcode == kernel::Opcode::Loop)
    return instruction.counter.index == kernel::no_symbol ? 0 : 2;
  return static_cast<int>(
      std::ranges::count_if(instruction.access.axes, [&](const kernel::Access::Axis& axis) {
        return axis.offset != kernel::no_expr && values.indices_in(axis.offset) != 0;
      }));
}

}  // namespace tcosim::engine
