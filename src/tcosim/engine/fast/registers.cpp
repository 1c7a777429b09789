#include "tcosim/engine/fast/registers.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::engine {
namespace {

/// The most that a thread loads with one instruction.
constexpr double widest_load_bytes = 16;
/// The most columns of one asynchronous instruction.
constexpr double widest_instruction = 256;

/// Registers in each thread, for one loop.
struct LoopRegisters {
  double addresses = 0;
  double staged = 0;
  double resident = 0;
  double operands = 0;
  double instruction_sums = 0;
  double sum_passes = 1;
};

class RegisterCounter {
 public:
  RegisterCounter(const hardware::Core& core, const kernel::Evaluator& values, const ConcreteLaunch& bound)
      : core_(core), values_(values), launch_(*bound.launch), code_(*bound.code), warps_(bound.warps) {}

  /// The most of each kind that any loop takes, with the loops around it.
  LoopRegisters count() const {
    LoopRegisters most;
    for (const kernel::Stream& stream : launch_.streams) {
      std::size_t at = 0;
      keep_most(most, count_scope(stream.code, at, false));
    }
    return most;
  }

 private:
  static void keep_most(LoopRegisters& most, const LoopRegisters& other) {
    most = {std::max(most.addresses, other.addresses),
            std::max(most.staged, other.staged),
            std::max(most.resident, other.resident),
            std::max(most.operands, other.operands),
            std::max(most.instruction_sums, other.instruction_sums),
            std::max(most.sum_passes, other.sum_passes)};
  }

  /// Counts from `at` to the end of its scope, and moves `at` there.
  LoopRegisters count_scope(const std::vector<kernel::Instruction>& code, std::size_t& at,
                            bool repeats) const {
    LoopRegisters own;
    LoopRegisters inner;
    for (; at < code.size() && code[at].opcode != kernel::Opcode::End; ++at) {
      const kernel::Instruction& instruction = code[at];
      if (instruction.opcode == kernel::Opcode::Loop) {
        const auto [index, trips] = instruction.counter;
        const LoopRegisters nested = count_scope(code, ++at, repeats || index != kernel::no_symbol);
        if (values_.indices_in(trips) != 0 || values_[trips] > 0) keep_most(inner, nested);
      } else if (instruction.opcode == kernel::Opcode::Load && repeats) {
        // Cores before those with asynchronous products turn descriptors back into pointers.
        if (!instruction.is_described || !core_.has_async_tensor_cores())
          add_load(launch_.values[instruction.result], own);
      } else if (instruction.opcode == kernel::Opcode::Matrix) {
        add_product(instruction, repeats, own);
      } else if (instruction.is_vector(kernel::VectorOp::Shuffle)) {
        add_copy(launch_.values[instruction.result], own);
      }
    }
    LoopRegisters all = own;
    keep_most(all, inner);
    all.addresses = own.addresses + inner.addresses;
    all.staged = own.staged + inner.staged;
    all.resident = own.resident + inner.resident;
    return all;
  }

  /// The instructions with which each thread loads its part of a tile.
  double loads_of(const kernel::Value& tile) const {
    return std::ceil(tile_bytes(core_, tile.type, values_[tile.rows], values_[tile.cols]) /
                     widest_load_bytes / static_cast<double>(warps_ * core_.simt().warp_size));
  }

  void add_load(const kernel::Value& tile, LoopRegisters& loop) const {
    const auto rows = static_cast<double>(std::min(values_[tile.rows], values_[tile.cols]));
    // Loads from one row differ by constants, which their instructions hold.
    loop.addresses += code_.address_registers * std::min(loads_of(tile), rows);
  }

  /// A loaded tile that warps copy onto itself in the scratchpad is one that passes through their registers.
  void add_copy(const kernel::Value& tile, LoopRegisters& loop) const {
    if (tile.buffer && tile.buffer->space == kernel::Space::Scratchpad)
      loop.staged += code_.staged_loads * loads_of(tile) * widest_load_bytes / register_bytes;
  }

  void add_product(const kernel::Instruction& product, bool repeats, LoopRegisters& loop) const {
    const hardware::MatrixInstruction& shape = core_.simt().instruction;
    const kernel::Value& left = launch_.values[product.operands[0]];
    const kernel::Value& result = launch_.values[product.result];
    const std::int64_t m = held_rows(core_, result, values_[product.sides[0].size], warps_);
    const bool is_asynchronous = !product.on_lanes && runs_asynchronously(core_, m, warps_);
    const std::array<double, 2> sides =
        warp_tile(m, values_[product.sides[1].size], is_asynchronous || left.is_by_rows || result.is_by_rows);
    const auto k = static_cast<double>(values_[product.sides[2].size]);
    const double ahead =
        std::min(k, code_.fragment_steps * static_cast<double>(shape.depth_in(product.type)));
    double operands = 0;
    for (std::size_t i = 0; i < sides.size(); ++i) {
      const std::optional<kernel::Buffer>& buffer = launch_.values[product.operands[i]].buffer;
      const bool is_packed = !buffer || buffer->space == kernel::Space::Registers;
      // An asynchronous instruction takes only its left operand from registers.
      if (is_asynchronous && (i == 1 || !is_packed)) continue;
      const double each_k =
          sides[i] * bytes_of(product.type) / register_bytes / static_cast<double>(core_.simt().warp_size);
      if (is_packed) {
        operands += each_k * (i == 0 ? k : ahead);
      } else if (repeats && buffer->depth == kernel::no_expr) {
        loop.resident += each_k * k;
      } else {
        operands += each_k * ahead;
      }
    }
    LoopRegisters own{.operands = operands};
    if (is_asynchronous) {
      own.instruction_sums = static_cast<double>(rows_of_a_warp(core_)) *
                             std::min(sides[1], widest_instruction) /
                             static_cast<double>(core_.simt().warp_size);
    } else {
      own.sum_passes = std::ceil(k / static_cast<double>(shape.depth_in(product.type)));
    }
    keep_most(loop, own);
  }

  /// A warp's rows and columns of a matmul. Warps divide the longer side first, or else the rows.
  std::array<double, 2> warp_tile(std::int64_t m, std::int64_t n, bool by_rows) const {
    const auto least_rows = static_cast<double>(rows_of_a_warp(core_));
    const auto least_cols = static_cast<double>(core_.simt().instruction.n);
    auto rows = static_cast<double>(m);
    auto cols = static_cast<double>(n);
    for (std::int64_t warps = warps_; warps > 1; warps /= 2)
      (rows > least_rows && (by_rows || rows >= cols) ? rows : cols) /= 2;
    return {std::max(rows, least_rows), std::max(cols, least_cols)};
  }

  const hardware::Core& core_;
  const kernel::Evaluator& values_;
  const kernel::Launch& launch_;
  const kernel::CodeQuality& code_;
  std::int64_t warps_;
};

}  // namespace

WorkingRegisters working_registers(const hardware::Core& core, const kernel::Evaluator& values,
                                   const ConcreteLaunch& bound) {
  const double one_each = static_cast<double>(bound.warps * core.simt().warp_size) * register_bytes;
  const LoopRegisters loop =
      bound.code->counts_registers() ? RegisterCounter(core, values, bound).count() : LoopRegisters{};
  const double unchanging = loop.addresses + loop.resident;
  return {
      std::ceil(bound.code->fixed_registers + unchanging + std::max(loop.operands, loop.staged)) * one_each,
      unchanging * one_each, loop.staged > 0, loop.instruction_sums * one_each, loop.sum_passes};
}

}  // namespace tcosim::engine
