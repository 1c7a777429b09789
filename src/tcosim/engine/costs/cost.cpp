#include "tcosim/engine/costs/cost.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tcosim::engine {
namespace {

double padded(double size, double granule) { return std::ceil(size / granule) * granule; }

MatmulShape transposed(const MatmulShape& p) {
  return {p.n,
          p.m,
          p.k,
          p.type,
          p.b_in_scratchpad,
          p.a_in_scratchpad,
          p.filled_bytes,
          p.has_one_buffer,
          p.b_conflicts,
          p.a_conflicts,
          p.b_cores,
          p.a_cores,
          p.b_density,
          p.a_density};
}

double padded_elements(const hardware::Core& core, double rows, double cols, std::int64_t warps) {
  if (core.is_simt()) return padded(rows * cols, static_cast<double>(warps) * core.simt().warp_size);
  const auto laid_out = [&](double down, double across) {
    return padded(down, core.systolic().vector.sublanes) * padded(across, core.systolic().vector.lanes);
  };
  // Where matmuls can run transposed, a compiler may store a narrow tile transposed too.
  return core.matrix.swap_operands ? std::min(laid_out(rows, cols), laid_out(cols, rows))
                                   : laid_out(rows, cols);
}

Work lane_work(const hardware::Core& core, hardware::IssueClass kind, double elements) {
  Work work{.lane_ops = elements * core.cost_of(kind)};
  const double cycles =
      work.lane_ops / core.lanes() / (kind == hardware::IssueClass::Special ? 1 : core.lane_efficiency);
  (kind == hardware::IssueClass::Special ? work.special : work.busy) = cycles;
  // A long run of independent instructions hides the latency of all but the last.
  work.latency = std::max(0.0, core.latency[kind] - cycles);
  return work;
}

Work with_addition(const hardware::Core& core, hardware::IssueClass kind, double elements) {
  Work work = lane_work(core, kind, elements);
  if (!core.needs_separate_add(kind)) return work;
  const Work addition = lane_work(core, hardware::IssueClass::IntAdd, elements);
  work.busy += addition.busy;
  work.latency += addition.latency;
  work.lane_ops += addition.lane_ops;
  return work;
}

Work systolic_work(const hardware::Core& core, const MatmulShape& p) {
  const hardware::MatrixUnits& array = core.matrix;
  const double rate = array.rate[p.type];
  const bool holds_sums = core.systolic().dataflow == hardware::Dataflow::OutputStationary;
  const bool holds_inputs = core.systolic().dataflow == hardware::Dataflow::InputStationary;
  // Narrow types pack several steps of the sum into a cell; wide ones take several cycles.
  const double packed = std::max(rate, 1.0) / p.density();
  const double depth = std::ceil(p.k / packed);
  const double row_folds = std::ceil((holds_sums ? p.m : depth) / array.rows);
  const double col_folds = std::ceil(static_cast<double>(holds_inputs ? p.m : p.n) / array.cols);
  const double passes = row_folds * col_folds;
  const double streamed = holds_sums ? depth : static_cast<double>(holds_inputs ? p.n : p.m);
  const double loaded_rows = core.systolic().partial_loads
                                 ? padded(depth, core.systolic().vector.sublanes) / row_folds
                                 : static_cast<double>(array.rows);
  const double load =
      holds_sums ? 0
                 : loaded_rows / (core.systolic().weight_rows_per_cycle * core.systolic().load_efficiency);
  const auto drain = static_cast<double>(array.rows + array.cols - 2);

  Work best{.busy = HUGE_VAL};
  // Where whole passes would leave arrays idle, several arrays can share a pass, each streaming a part.
  const std::int64_t leftover = passes < 1e15 ? static_cast<std::int64_t>(passes) % array.count : 0;
  const std::int64_t most_parts =
      leftover == 0 || holds_sums ? 1 : array.count / std::gcd(leftover, array.count);
  for (const std::int64_t parts : {std::int64_t{1}, most_parts}) {
    const double length = padded(streamed / parts, holds_sums ? 1 : core.systolic().vector.sublanes);
    const double flow = length / std::min(rate, 1.0);
    double pass = core.systolic().shadow_weights ? std::max(flow, load) : flow + load;
    if (!core.systolic().overlapped_drain) pass += drain;
    if (holds_sums) pass = std::max<double>(pass, array.rows);  // Sums leave a row a cycle.
    const double busy = std::ceil(passes * parts / array.count) * pass / array.efficiency;
    if (busy < best.busy)
      best = {.busy = busy,
              .issued_macs = passes * parts * length * array.rows * array.cols * packed,
              .division = {passes * parts, load, flow, drain}};
    if (most_parts == 1) break;
  }
  best.latency = (core.systolic().overlapped_drain ? drain : 0) + (core.systolic().shadow_weights ? load : 0);
  const double operands = holds_sums
                              ? p.k * (p.m * col_folds + p.n * row_folds)
                              : p.k * (streamed * col_folds + static_cast<double>(holds_inputs ? p.m : p.n));
  best.scratchpad_bytes = operands * bytes_of(p.type) + 2 * bytes_of(accumulator_of(p.type)) * p.m * p.n;
  best.busy = std::max(best.busy, best.scratchpad_bytes / core.scratchpad.bytes_per_cycle);
  return best;
}

/// The shape and rate of the instructions that a SIMT matmul is made of.
struct Pieces {
  double m = 1;
  double n = 1;
  double k = 1;
  double macs_per_cycle;
  bool read_own_operands = false;
  /// The core's tensor cores over those that the block's warps can use; 1 if they use all.
  double idling = 1;
};

/// Lays `groups` of warps over the tile in the fastest way. Each reads its own rows of a and columns of b.
Work spread_over_warps(const hardware::Core& core, const MatmulShape& p, std::int64_t groups,
                       const Pieces& pieces, double lost_cycles, double exposed) {
  const double k = padded(p.k, pieces.k);
  Work best;
  double least = HUGE_VAL;
  const auto consider = [&](std::int64_t down, std::int64_t across) {
    const double m_pieces = std::ceil(p.m / (down * pieces.m));
    const double n_pieces = std::ceil(p.n / (across * pieces.n));
    const double m = m_pieces * pieces.m;
    const double n = n_pieces * pieces.n;
    const double each = static_cast<double>(groups) * bytes_of(p.type);
    const double of_a = p.a_in_scratchpad ? m * each * p.a_density / p.a_cores : 0;
    const double of_b = p.b_in_scratchpad
                            ? n * each * p.b_density / p.b_cores * (pieces.read_own_operands ? m_pieces : 1)
                            : 0;
    const double macs = m * n * k * groups;
    const double arithmetic = macs / pieces.macs_per_cycle;
    const double width = core.scratchpad.bytes_per_cycle;
    const std::array feeds{of_a * k * p.a_conflicts / width, of_b * k * p.b_conflicts / width, lost_cycles};
    const double feeding = feeds[0] + feeds[1] + feeds[2] + p.filled_bytes / width;
    const Overlap overlap{arithmetic, feeding, exposed};
    const double alone = overlap.cycles(pieces.idling);
    if (std::pair{alone, (of_a + of_b) * k} >= std::pair{least, best.scratchpad_bytes}) return;
    least = alone;
    best = {.busy = overlap.cycles(),
            .issued_macs = macs,
            .scratchpad_bytes = (of_a + of_b) * k,
            .fragment_bytes = pieces.read_own_operands ? 0 : (of_a + of_b) * std::min(k, 2 * pieces.k),
            .division = {.pieces = {m_pieces, n_pieces, k / pieces.k},
                         .arithmetic = arithmetic,
                         .feeding = feeds},
            .overlap = overlap};
  };
  if (p.is_by_rows) {
    std::int64_t down = std::min(groups, static_cast<std::int64_t>(std::ceil(p.m / pieces.m)));
    while (groups % down != 0) --down;
    consider(down, groups / down);
    return best;
  }
  for (std::int64_t few = 1; few * few <= groups; ++few) {
    if (groups % few != 0) continue;
    consider(few, groups / few);
    if (few * few < groups) consider(groups / few, few);
  }
  return best;
}

Work tensor_core_work(const hardware::Core& core, const MatmulShape& p, std::int64_t warps,
                      const kernel::CodeQuality& code) {
  const hardware::MatrixUnits& units = core.matrix;
  const hardware::MatrixInstruction& shape = core.simt().instruction;
  const Pieces pieces{static_cast<double>(shape.m),
                      static_cast<double>(shape.n),
                      static_cast<double>(shape.depth_in(p.type)) / p.density(),
                      units.cells() * units.rate[p.type] * units.efficiency / p.density(),
                      shape.asynchronous,
                      std::max(1.0, static_cast<double>(units.count) / warps)};
  Work work = spread_over_warps(
      core, p, core.has_tensor_memory() ? 1 : std::max<std::int64_t>(1, warps / shape.warps), pieces,
      code.warp_cycles * warps, std::max(code.exposed_reads, p.has_one_buffer ? code.exposed_unbuffered : 0));
  work.overlap.idle = code.product_cycles + (runs_asynchronously(core, p.m, warps) ? code.async_cycles : 0);
  work.busy += work.overlap.idle;
  work.latency = shape.latency;
  // Other blocks may use the units that this one's warps leave idle, but that makes it no faster.
  work.chain = std::max(std::ceil(p.k / pieces.k) * shape.latency,
                        pieces.idling > 1 ? work.overlap.cycles(pieces.idling) : 0);
  return work;
}

}  // namespace

double bank_conflicts(const hardware::Scratchpad& scratchpad, double pitch_bytes) {
  constexpr double piece = 16;
  const double word = scratchpad.bytes_per_cycle / static_cast<double>(scratchpad.banks);
  const double held = std::max(piece, word);
  const auto places = static_cast<std::int64_t>(std::max(1.0, scratchpad.bytes_per_cycle / held));
  // Rows come back to the first one's banks after places / gcd of them.
  return static_cast<double>(
      std::gcd(places, std::llround(std::fmod(std::ceil(pitch_bytes / held), places))));
}

Work matrix_work(const hardware::Core& core, const MatmulShape& product, std::int64_t warps,
                 const kernel::CodeQuality& code) {
  const auto cost = [&](const MatmulShape& p) {
    return core.is_simt() ? tensor_core_work(core, p, warps, code) : systolic_work(core, p);
  };
  const Work straight = cost(product);
  if (!core.matrix.swap_operands || product.is_by_rows) return straight;
  const Work swapped = cost(transposed(product));
  return swapped.busy < straight.busy ? swapped : straight;
}

double shared_busy(const hardware::Core& core, const Work& product) {
  const double passes = product.division.passes;
  if (passes == 0) return product.busy;
  return std::max(product.busy * passes / padded(passes, core.matrix.count),
                  product.scratchpad_bytes / core.scratchpad.bytes_per_cycle);
}

Work lane_matmul_work(const hardware::Core& core, const MatmulShape& product, std::int64_t warps) {
  const hardware::IssueClass kind =
      kernel::issue_class(core, kernel::VectorOp::MultiplyAdd,
                          is_integer(product.type) ? product.type : accumulator_of(product.type));
  const double macs = padded_elements(core, product.m, product.n, warps) * product.k;
  Work work = with_addition(core, kind, macs);
  if (core.is_simt()) {
    const Work fed = spread_over_warps(core, product, warps, {.macs_per_cycle = macs / work.busy}, 0, 0);
    work.busy = std::max(work.busy, fed.busy);
    work.scratchpad_bytes = fed.scratchpad_bytes;
    work.division = fed.division;
  }
  work.issued_macs = macs;
  return work;
}

Work vector_work(const hardware::Core& core, kernel::VectorOp op, ElementType type, std::int64_t rows,
                 std::int64_t cols, std::int64_t warps) {
  // A constant tile is an operand of whatever first reads it.
  if (op == kernel::VectorOp::Fill) return {};
  const hardware::IssueClass kind = kernel::issue_class(core, op, type);
  const double elements = padded_elements(core, rows, cols, warps);
  return op == kernel::VectorOp::MultiplyAdd ? with_addition(core, kind, elements)
                                             : lane_work(core, kind, elements);
}

int exchanges_of(const hardware::Core& core, std::int64_t rows, std::int64_t cols, bool each_row,
                 std::int64_t warps) {
  const auto results = static_cast<double>(each_row ? rows : cols);
  const auto length = static_cast<double>(each_row ? cols : rows);
  // A systolic core has a unit that sums a register's lanes at once; otherwise each exchange halves them.
  if (!core.is_simt() && each_row) return 1;
  const double sharers = core.is_simt() ? static_cast<double>(warps) * core.simt().warp_size / results
                                        : core.systolic().vector.sublanes;
  return static_cast<int>(std::ceil(std::log2(std::clamp(sharers, 1.0, length))));
}

Work reduce_work(const hardware::Core& core, ElementType type, std::int64_t rows, std::int64_t cols,
                 bool each_row, std::int64_t warps) {
  const hardware::IssueClass add = kernel::issue_class(core, kernel::VectorOp::Add, type);
  const auto results = static_cast<double>(each_row ? rows : cols);
  const int exchanges = exchanges_of(core, rows, cols, each_row, warps);
  const double exchanged =
      exchanges * padded_elements(core, each_row ? results : 1, each_row ? 1 : results, warps);
  Work work = lane_work(core, add, padded_elements(core, rows, cols, warps) + exchanged);
  const Work shuffles = lane_work(core, hardware::IssueClass::Shuffle, exchanged);
  work.busy += shuffles.busy;
  work.lane_ops += shuffles.lane_ops;
  work.latency =
      std::max(work.latency,
               exchanges * (core.latency[hardware::IssueClass::Shuffle] + core.latency[add]) - work.busy);
  return work;
}

Work scan_work(const hardware::Core& core, ElementType type, std::int64_t rows, std::int64_t cols,
               bool each_row, std::int64_t warps) {
  Work work = reduce_work(core, type, rows, cols, each_row, warps);
  const double elements = padded_elements(core, rows, cols, warps);
  // The neighbours in a systolic core's register lie in different lanes, so all of it shifts in each round.
  const double rounds = core.is_simt()
                            ? 0
                            : std::ceil(std::log2(std::min<double>(
                                  each_row ? cols : rows, each_row ? core.systolic().vector.lanes
                                                                   : core.systolic().vector.sublanes)));
  for (const Work& part :
       {lane_work(core, kernel::issue_class(core, kernel::VectorOp::Add, type), elements * (1 + rounds)),
        lane_work(core, hardware::IssueClass::Shuffle, elements * rounds)}) {
    work.busy += part.busy;
    work.lane_ops += part.lane_ops;
  }
  return work;
}

bool runs_asynchronously(const hardware::Core& core, std::int64_t rows, std::int64_t warps) {
  const hardware::MatrixInstruction& shape = core.simt().instruction;
  return shape.asynchronous && rows >= shape.m && warps >= shape.warps;
}

std::int64_t rows_of_a_warp(const hardware::Core& core) {
  return ceil_div(core.simt().instruction.m, core.simt().instruction.warps);
}

std::int64_t held_rows(const hardware::Core& core, const kernel::Value& tile, std::int64_t rows,
                       std::int64_t warps) {
  // Tensor memory holds the sums for all warps.
  if (!tile.is_by_rows || !core.is_simt() || core.has_tensor_memory()) return rows;
  return std::max(rows, warps * rows_of_a_warp(core));
}

double tile_bytes(const hardware::Core& core, ElementType type, std::int64_t rows, std::int64_t cols) {
  return (core.is_simt() ? static_cast<double>(rows) * cols : padded_elements(core, rows, cols, 1)) *
         bytes_of(type);
}

}  // namespace tcosim::engine
