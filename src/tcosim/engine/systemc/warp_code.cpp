#include "tcosim/engine/systemc/warp_code.hpp"

#include <numeric>

#include <fmt/format.h>

#include "tcosim/engine/costs/lane_code.hpp"

namespace tcosim::engine {
namespace {

constexpr double code_limit = 1 << 21;
/// Multiply-adds on the lanes issue in groups of about this many cycles, as they have no near dependences.
constexpr double group_cycles = 16;
/// Their operands are read for this many steps along k at once.
constexpr double vector_read = 4;

void check_length(double length) {
  if (length > code_limit)
    throw InputError(
        {}, fmt::format(
                "a tile takes {:.0f} instructions in each warp, over the detailed engine's limit of {:.0f}",
                length, code_limit));
}

std::uint8_t distance(std::int64_t back) {
  return back < scoreboard_size ? static_cast<std::uint8_t>(back) : 0;
}

Ticks one_slot(Ticks busy) { return std::min(busy, ticks_of(1)); }

/// A matmul's instructions for one warp, with their times in ticks.
struct Pieces {
  std::int64_t down;
  std::int64_t across;
  std::int64_t slices;
  WarpOp multiply;
  /// The scratchpad accesses: for a fragment of a, for one of b, and for the matmul's barriers.
  std::array<WarpOp, 3> reads;
};

Pieces pieces_of(const TileCosts& costs, const kernel::Instruction& product, const Executable::Note& note,
                 int instruction) {
  const hardware::Core& core = costs.core;
  const Work work = costs.of_matmul(product, note);
  const MatmulBreakdown& division = work.division;
  const auto warps = static_cast<double>(costs.warps);
  const double feeding = std::accumulate(
      division.feeding.begin(), division.feeding.end(),
      product.on_lanes ? 0 : costs.product_of(product, note).filled_bytes / core.scratchpad.bytes_per_cycle);
  // Imperfect code slows the arithmetic and the reads alike.
  const double slowing = work.busy / std::max(division.arithmetic, feeding);
  const double own =
      division.arithmetic * slowing * (product.on_lanes ? core.simt().schedulers : core.matrix.count) / warps;
  auto [down, across, slices] = division.pieces;
  if (product.on_lanes) {
    down = 1;
    slices = std::ceil(slices / vector_read);
    across = std::ceil(own / slices / group_cycles);
  }
  if (!product.on_lanes && core.has_async_tensor_cores()) across = 1;
  check_length(slices * (down * across + down + across));

  Pieces pieces{std::llround(down), std::llround(across), std::llround(slices)};
  const Ticks busy = ticks_of(own / (down * across * slices));
  pieces.multiply = {.pipe = product.on_lanes ? WarpPipe::Vector : WarpPipe::Matrix,
                     .instruction = instruction,
                     .slot = product.on_lanes
                                 ? std::llround(busy / std::max(1.0, core.simt().warp_issue_cycles()))
                                 : one_slot(busy),
                     .busy = busy,
                     .latency = ticks_of(product.on_lanes ? core.latency[hardware::IssueClass::Fp32]
                                                          : core.simt().instruction.latency)};
  const std::array counts{down * slices, product.on_lanes ? slices : across * slices, 1.0};
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const Ticks each = ticks_of(division.feeding[i] * slowing / warps / counts[i]);
    pieces.reads[i] = {.pipe = WarpPipe::Scratchpad,
                       .is_queued = true,
                       .instruction = instruction,
                       .slot = one_slot(each),
                       .busy = each,
                       .latency = ticks_of(core.latency[hardware::IssueClass::Shuffle])};
  }
  return pieces;
}

void add_asynchronous(const Pieces& pieces, WarpCode& code) {
  const std::int64_t count = pieces.down * pieces.slices;
  WarpOp op = pieces.multiply;
  op.feed = pieces.reads[0].busy + pieces.reads[1].busy / pieces.down + pieces.reads[2].busy / count;
  op.chain = std::max<Ticks>(1, op.latency / pieces.down);
  for (std::int64_t i = 0; i < count; ++i) {
    code.push_back(op);
    op.is_queued = true;
  }
}

class Interleaver {
 public:
  Interleaver(const Pieces& pieces, std::int64_t b_fragments, WarpCode& code) : pieces_(pieces), code_(code) {
    // In the order of their first use.
    if (pieces.reads[0].busy > 0) order_.emplace_back(0, 0);
    for (std::int64_t j = 0; j < b_fragments && pieces.reads[1].busy > 0; ++j) order_.emplace_back(1, j);
    for (std::int64_t i = 1; i < pieces.down && pieces.reads[0].busy > 0; ++i) order_.emplace_back(0, i);
    places_ = {std::vector<std::int64_t>(pieces.down, none), std::vector<std::int64_t>(b_fragments, none)};
    sums_.assign(pieces.down * pieces.across, none);
  }

  void write(bool reads_ahead) {
    if (reads_ahead) {
      // Write a slice and drop it, to leave the dependences that the previous matmul would have left.
      const auto start = std::ssize(code_);
      write_slice(true);
      const std::int64_t length = std::ssize(code_) - start;
      code_.resize(start);
      for (std::vector<std::int64_t>* places : {&places_[0], &places_[1], &sums_})
        for (std::int64_t& place : *places) place -= length;
    } else {
      for (const auto& fragment : order_) read(fragment);
    }
    for (std::int64_t slice = 1; slice <= pieces_.slices; ++slice)
      write_slice(reads_ahead || slice < pieces_.slices);
    if (pieces_.reads[2].busy > 0) code_.push_back(pieces_.reads[2]);
  }

 private:
  static constexpr std::int64_t none = -scoreboard_size;

  void read(std::pair<std::size_t, std::int64_t> fragment) {
    places_[fragment.first][fragment.second] = std::ssize(code_);
    code_.push_back(pieces_.reads[fragment.first]);
  }

  void write_slice(bool reads_next) {
    const std::array<std::vector<std::int64_t>, 2> own = places_;
    std::int64_t next = reads_next ? 0 : std::ssize(order_);
    for (std::int64_t piece = 0; piece < std::ssize(sums_); ++piece) {
      while (next < std::ssize(order_) && next * std::ssize(sums_) < (piece + 1) * std::ssize(order_))
        read(order_[next++]);
      const auto here = std::ssize(code_);
      code_.push_back(pieces_.multiply);
      code_.back().reads = {distance(here - own[0][piece / pieces_.across]),
                            distance(here - own[1][piece % pieces_.across % std::ssize(own[1])]),
                            distance(here - sums_[piece])};
      sums_[piece] = here;
    }
  }

  const Pieces& pieces_;
  WarpCode& code_;
  std::vector<std::pair<std::size_t, std::int64_t>> order_;
  /// Where each fragment of a and b was last read, and each sum last written.
  std::array<std::vector<std::int64_t>, 2> places_;
  std::vector<std::int64_t> sums_;
};

}  // namespace

void add_vector_code(const TileCosts& costs, std::span<const kernel::Instruction> run, int instruction,
                     WarpCode& code) {
  std::vector<LaneOp> ops;
  double length = 0;
  for (const kernel::Instruction& each : run) {
    const auto [type, rows, cols] = costs.tile_of(each);
    expand(costs.core, each, type, rows, cols, costs.warps, instruction++, ops);
  }
  for (const LaneOp& op : ops) check_length(length += static_cast<double>(op.count));
  Packer packer;
  for (const Bundle& bundle : packer.pack(costs.core, ops)) {
    const double cycles = bundle.cycles / (bundle.is_special ? 1 : costs.code.vector);
    code.push_back(
        {.pipe = bundle.is_special ? WarpPipe::Special : WarpPipe::Vector,
         .reads = {distance(bundle.reads[0]), distance(bundle.reads[1]), distance(bundle.reads[2])},
         .instruction = bundle.source,
         .slot = one_slot(ticks_of(cycles)),
         .busy = ticks_of(cycles),
         .latency = ticks_of(bundle.latency)});
  }
}

void add_matmul_code(const TileCosts& costs, const kernel::Instruction& product, const Executable::Note& note,
                     int instruction, WarpCode& code) {
  const Pieces pieces = pieces_of(costs, product, note, instruction);
  if (!product.on_lanes && costs.core.has_async_tensor_cores()) return add_asynchronous(pieces, code);
  Interleaver(pieces, product.on_lanes ? 1 : pieces.across, code)
      .write(!costs.product_of(product, note).has_one_buffer);
}

void add_index_code(const hardware::Core& core, int operations, std::int64_t warps, int instruction,
                    WarpCode& code) {
  if (operations == 0) return;
  if (core.has_scalar_unit())
    return code.push_back({.pipe = WarpPipe::Scalar,
                           .is_queued = true,
                           .instruction = instruction,
                           .busy = ticks_of(operations)});
  const double share = std::max(1.0, static_cast<double>(warps) / core.simt().schedulers);
  const Ticks busy = ticks_of(operations * core.cost_of(hardware::IssueClass::IntAdd) *
                              core.simt().warp_issue_cycles() * share);
  code.push_back({.pipe = WarpPipe::Vector,
                  .instruction = instruction,
                  .slot = std::min(busy, ticks_of(operations)),
                  .busy = busy});
}

void add_spill_code(const TileCosts& costs, double stored, double reloaded, int instruction, WarpCode& code) {
  const hardware::Dma& dma = costs.core.dma;
  const double cycles =
      std::max(stored / (dma.store_bytes_per_cycle * dma.store_efficiency),
               reloaded / (dma.load_bytes_per_cycle * dma.load_efficiency * costs.code.loads));
  code.push_back({.pipe = WarpPipe::Spill,
                  .is_queued = true,
                  .instruction = instruction,
                  .busy = ticks_of(cycles / costs.warps)});
}

}  // namespace tcosim::engine
