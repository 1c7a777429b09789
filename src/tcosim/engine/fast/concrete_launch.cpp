#include "tcosim/engine/fast/concrete_launch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "tcosim/engine/fast/loop_nest.hpp"
#include "tcosim/engine/fast/tile_costs.hpp"

namespace tcosim::engine {
namespace {

/// A tile with more elements per thread than this skips VLIW packing: it fills words by itself.
constexpr std::int64_t most_packed = 1024;

class StreamBinder {
 public:
  StreamBinder(const kernel::Program& program, const hardware::Core& core, kernel::Evaluator& values,
               TallyMemo& memo, ConcreteLaunch& bound)
      : program_(program),
        core_(core),
        values_(values),
        bound_(bound),
        launch_(*bound.launch),
        nest_(launch_.grid, values, memo),
        costs_{core, launch_, values, *bound.code, bound.warps, bound.shared} {}

  void bind(const std::vector<kernel::Instruction>& code, const std::vector<Executable::Note>& notes) {
    bind_range(code, notes, 0, static_cast<int>(code.size()), 1);
    bound_.steps.push_back({Step::Kind::Stop});
    bound_.is_irregular |= nest_.has_sampled();
  }

 private:
  void bind_range(const std::vector<kernel::Instruction>& code, const std::vector<Executable::Note>& notes,
                  int at, int end, double executions) {
    for (; at < end; ++at) {
      const kernel::Instruction& instruction = code[at];
      if (!instruction.is_on_elements()) pack_words(executions);
      switch (instruction.opcode) {
        case kernel::Opcode::Loop: {
          const Trips trips = nest_.trips(instruction.counter);
          if (trips.most > 0) {
            const bool is_rolled = trips.most > 1 || !trips.is_regular();
            bound_.is_irregular |= !trips.is_regular();
            if (is_rolled) bound_.steps.push_back({.kind = Step::Kind::Loop, .trips = trips});
            nest_.enter(instruction.counter, trips);
            compute_indices(instruction, executions * trips.mean);
            bind_range(code, notes, at + 1, notes[at].end, executions * trips.mean);
            nest_.leave();
            if (is_rolled) bound_.steps.push_back({Step::Kind::End});
          }
          at = notes[at].end;
          break;
        }
        case kernel::Opcode::Load:
        case kernel::Opcode::Store: transfer(instruction, notes[at].reads, executions); break;
        case kernel::Opcode::Wait:
        case kernel::Opcode::Signal: token(instruction, executions); break;
        default: compute(instruction, notes[at], executions);
      }
    }
    pack_words(executions);
  }

  double valid_share(kernel::ExprId offset, std::int64_t extent, kernel::ExprId limit) {
    return offset == kernel::no_expr ? 1 : nest_.share_inside(offset, extent, values_[limit]);
  }

  /// A contiguous piece of a tile: the elements that it uses, and the elements that it spans.
  struct Run {
    double elements;
    double span;
  };

  /// An expression with each index at its lowest. The low end of its range would be 0 for any remainder.
  std::int64_t first_value(kernel::ExprId id) {
    const kernel::SymbolSet indices = values_.indices_in(id);
    if (indices == 0) return values_[id];
    std::array<kernel::Interval, kernel::symbol_limit> ranges;
    for (kernel::SymbolSet rest = indices; rest != 0; rest &= rest - 1) {
      const int index = std::countr_zero(rest);
      ranges[index] = values_.index(index);
      values_.set_index(index, {ranges[index].low, ranges[index].low});
    }
    const std::int64_t value = values_.range(id).low;
    for (kernel::SymbolSet rest = indices; rest != 0; rest &= rest - 1)
      values_.set_index(std::countr_zero(rest), ranges[std::countr_zero(rest)]);
    return value;
  }

  /// Where an element of a mapped tile lies in its tensor, so many steps along its outer and its inner side.
  double mapped_address(const kernel::Access& access, std::int64_t outer, std::int64_t inner) {
    for (const auto& [side, step] :
         {std::pair{1 - access.inner_span(), outer}, {access.inner_span(), inner}}) {
      const std::int64_t position = values_.range(access.spans[side].offset).low + step;
      values_.set_index(access.spans[side].index, {position, position});
    }
    double elements = 0;
    for (std::size_t i = 0; i < access.axes.size(); ++i)
      elements = elements * static_cast<double>(values_[program_.signature.tensors[access.tensor].shape[i]]) +
                 static_cast<double>(first_value(access.axes[i].offset));
    return elements;
  }

  /// Whether each row's run goes on where the last row's ends, as the tokens of a page of vLLM's keys do.
  bool rows_adjoin(const kernel::Access& access, Run run) {
    const double first = mapped_address(access, 0, 0);
    return run.elements > 1 && mapped_address(access, 1, 0) - first == run.elements;
  }

  /// The run of a mapped tile, judged by its first row: contiguous elements, to a power of two, or else the
  /// whole row where that touches fewer granules, as with a stride of 2.
  Run mapped_run(const kernel::Access& access, double granule_elements) {
    const kernel::Access::Span& col = access.spans[access.inner_span()];
    const auto address = [&](std::int64_t step) { return mapped_address(access, 0, step); };
    const double start = address(0);
    const std::int64_t length = values_[col.extent];
    std::int64_t run = 1;
    while (2 * run <= length && address(2 * run - 1) - start == static_cast<double>(2 * run - 1)) run *= 2;
    const Run neighbours{static_cast<double>(run), static_cast<double>(run)};
    if (run >= granule_elements) return neighbours;
    double reach = std::abs(address(length - 1) - start);
    for (std::int64_t step = 2 * run; step < length; step *= 2)
      reach = std::max(reach, std::abs(address(step - 1) - start));
    const double whole = std::max<double>(reach + 1, length);
    return std::ceil(whole / granule_elements) * run < length ? Run{static_cast<double>(length), whole}
                                                              : neighbours;
  }

  /// The matmul whose stationary operand is this value, as it is or converted; null if there is none.
  const kernel::Instruction* holder_of(int value) const {
    const hardware::Dataflow dataflow = core_.systolic().dataflow;
    if (dataflow == hardware::Dataflow::OutputStationary) return nullptr;
    int converted = value;
    const auto is_it = [&](int operand) { return operand == value || operand == converted; };
    for (const kernel::Stream& stream : launch_.streams) {
      for (const kernel::Instruction& user : stream.code) {
        if (user.is_vector(kernel::VectorOp::Convert) && std::ranges::any_of(user.operands, is_it))
          converted = user.result;
        if (user.opcode == kernel::Opcode::Matrix && !user.on_lanes &&
            is_it(user.operands[dataflow == hardware::Dataflow::WeightStationary ? 1 : 0]))
          return &user;
      }
    }
    return nullptr;
  }

  /// Elements moved per useful element, where the stationary operand is stored in blocks of the array's size.
  /// Assumes that tiles cut the tensor evenly, and that no two share a block.
  double whole_tile_growth(const kernel::Instruction& load) const {
    const kernel::Access& access = load.access;
    const kernel::Instruction* product = access.is_gather() ? nullptr : holder_of(load.result);
    if (product == nullptr) return 1;
    const hardware::MatrixUnits& array = core_.matrix;
    const auto depth = static_cast<std::int64_t>(array.rows * std::max(array.rate[product->type], 1.0));
    // A transpose leaves no instruction, so only the tile's sides tell which one is the reduction axis.
    const kernel::Value& tile = launch_.values[load.result];
    const kernel::ExprId summed = product->sides[2].size;
    const bool sums_rows = core_.systolic().dataflow == hardware::Dataflow::WeightStationary
                               ? tile.rows == summed
                               : tile.cols != summed;
    const std::array blocks{sums_rows ? depth : array.cols, sums_rows ? array.cols : depth};

    const auto growth = [&](kernel::ExprId extent_id, kernel::ExprId limit_id, std::int64_t block) {
      const std::int64_t extent = values_[extent_id];
      const std::int64_t limit = std::max<std::int64_t>(values_[limit_id], 1);
      const auto padded = [&](std::int64_t length) {
        return std::ceil(static_cast<double>(length) / block) * block;
      };
      const std::int64_t full_tiles = limit / extent;
      return (full_tiles * padded(extent) + padded(limit % extent)) / limit;
    };
    if (const auto& spans = access.spans; !spans.empty())
      return growth(spans[0].extent, spans[0].limit, blocks[0]) *
             growth(spans[1].extent, spans[1].limit, blocks[1]);
    // An axis with no extent is one element, which is still padded to a whole block.
    std::array sides{static_cast<double>(blocks[0]), static_cast<double>(blocks[1])};
    const std::vector<kernel::ExprId>& shape = program_.signature.tensors[access.tensor].shape;
    std::size_t next = 0;
    for (std::size_t i = 0; i < access.axes.size() && next < sides.size(); ++i) {
      if (access.axes[i].extent == kernel::no_expr) continue;
      if (i + 1 == access.axes.size()) next = 1;
      sides[next] = growth(access.axes[i].extent, shape[i], blocks[next]);
      ++next;
    }
    return sides[0] * sides[1];
  }

  void transfer(const kernel::Instruction& instruction, PipeSet reads, double executions) {
    const kernel::Access& access = instruction.access;
    const kernel::Program::Storage storage = program_.storage[access.tensor];
    if (storage.place.placement == kernel::Placement::Scratchpad) return;
    const std::vector<kernel::ExprId>& shape = program_.signature.tensors[access.tensor].shape;
    Transfer moved{.access = &access,
                   .is_store = instruction.opcode == kernel::Opcode::Store,
                   .executions = executions,
                   .tile_elements = 1,
                   .valid = 1};
    // Contiguous elements. Systolic chips store tensors in tiles, so there a whole tile is contiguous.
    double run = 1;
    bool is_contiguous = true;
    for (std::size_t i = access.spans.empty() ? access.axes.size() : 0; i-- > 0;) {
      const auto [offset, extent_id] = access.axes[i];
      const std::int64_t extent = extent_id == kernel::no_expr ? 1 : costs_.side(extent_id, instruction);
      moved.tile_elements *= static_cast<double>(extent);
      moved.valid *= valid_share(offset, extent, shape[i]);
      if (is_contiguous && offset != kernel::no_expr)
        run *= static_cast<double>(std::min(extent, values_[shape[i]]));
      is_contiguous &= offset != kernel::no_expr && (!core_.is_simt() || extent >= values_[shape[i]]);
    }
    for (const auto& [index, offset, extent, limit] : access.spans) {
      moved.tile_elements *= static_cast<double>(costs_.side(extent, instruction));
      moved.valid *= valid_share(offset, values_[extent], limit);
    }
    // A tile that lies wholly outside its tensor moves nothing, but the cache model divides by this share.
    moved.valid = std::max(moved.valid, 1e-15);
    const double granule_elements = core_.dma.granule.value / bytes_of(storage.type);
    if (!access.spans.empty()) run = moved.tile_elements;
    Run piece =
        core_.is_simt() && !access.spans.empty() ? mapped_run(access, granule_elements) : Run{run, run};
    moved.is_indirect = instruction.pieces != kernel::no_expr;
    if (moved.is_indirect) {
      run = std::max(1.0,
                     moved.tile_elements / static_cast<double>(costs_.side(instruction.pieces, instruction)));
      if (!access.spans.empty() && rows_adjoin(access, piece)) piece = {run, run};
      if (run < piece.elements) piece = {run, run};
    }
    if (const kernel::Value* room = moved.is_store ? nullptr : &launch_.values[instruction.result];
        room != nullptr &&
        static_cast<double>(values_[room->rows]) * values_[room->cols] < moved.tile_elements)
      throw InputError(instruction.where, fmt::format("'{}' is too small for the {} elements of this load",
                                                      room->name, moved.tile_elements));
    const double rounding = std::ceil(piece.span / granule_elements) * granule_elements / piece.elements;
    const double inside = moved.tile_elements * moved.valid * bytes_of(storage.type);
    // An atomic both reads and writes its place.
    moved.bytes = inside * rounding * (instruction.is_atomic ? 2 : 1);
    moved.run_bytes = std::max(piece.span, granule_elements) * bytes_of(storage.type);
    if (core_.is_simt()) moved.rounding = rounding;
    moved.can_reuse = !moved.is_store || instruction.is_atomic || (moved.rounding > 1 && !access.is_gather());
    if ((access.is_gather() || moved.is_indirect) && !core_.is_simt())
      moved.issue_cycles = core_.dma.gather_cycles * moved.tile_elements / run;
    moved.tile = instruction.result;
    if (access.is_gather() && !moved.is_store && !instruction.operands.empty())
      if (const auto ids = std::ranges::find(bound_.transfers, instruction.operands[0], &Transfer::tile);
          ids != bound_.transfers.end())
        moved.positions = ids - bound_.transfers.begin();
    if (core_.fetches_whole_tiles() && !moved.is_store) {
      moved.growth = whole_tile_growth(instruction);
      moved.bytes = std::max(moved.bytes, inside * moved.growth);
    }
    nest_.for_each_loop([&](kernel::SymbolId index, std::int64_t trips) {
      moved.loops[moved.loop_count++] = {index, trips};
    });
    if (!moved.is_store) moved.partners = bound_.shared.cores_of(instruction.result);
    bound_.activity.transferred += Bytes{moved.bytes / moved.partners * executions};
    bound_.activity.scratchpad += Bytes{moved.bytes / moved.partners * executions};
    compute_indices(instruction, executions);
    bound_.steps.push_back({Step::Kind::Transfer, reads, static_cast<int>(bound_.transfers.size())});
    bound_.transfers.push_back(moved);
  }

  void token(const kernel::Instruction& instruction, double executions) {
    TokenUse& use = bound_.tokens[instruction.token];
    const bool waits = instruction.opcode == kernel::Opcode::Wait;
    bound_.steps.push_back({.kind = waits ? Step::Kind::Wait : Step::Kind::Signal, .id = instruction.token});
    (waits ? use.waits : use.signals) += executions;
    if (!waits) return;
    use.wait = &instruction;
    use.distance = instruction.distance == kernel::no_expr ? 0 : values_[instruction.distance];
    if (use.distance < 0 || use.distance > kernel::token_capacity)
      throw InputError(instruction.where, fmt::format("a wait's distance is 0 to {}, but this one's is {}",
                                                      kernel::token_capacity, use.distance));
  }

  void count_product(const kernel::Instruction& instruction, double executions) {
    double macs = executions;
    for (const kernel::Side& each : instruction.sides)
      macs *= values_[each.size] * valid_share(each.offset, values_[each.size], each.limit);
    bound_.activity.macs += macs;
    if (!instruction.on_lanes)
      bound_.activity.matrix_macs[instruction.type] += macs / (instruction.is_sparse ? 2 : 1);
  }

  /// With no scalar unit, every lane works out the same indices.
  void compute_indices(const kernel::Instruction& instruction, double executions) {
    if (core_.has_scalar_unit()) return;
    const int count = index_operations(instruction, values_);
    add(vector_work(core_, kernel::VectorOp::Add, ElementType::Int32, count,
                    bound_.warps * core_.simt().warp_size, bound_.warps),
        false, 0, executions);
  }

  /// Ends a run of vector instructions on a VLIW core.
  void pack_words(double executions) {
    if (bound_.lane_ops.empty()) return;
    Work work;
    for (const Bundle& word : bound_.packer.pack(core_, bound_.lane_ops)) {
      work.busy += word.cycles / bound_.code->vector * bound_.warps / core_.simt().schedulers;
      work.chain += word.latency;
    }
    for (const LaneOp& op : bound_.lane_ops)
      work.lane_ops += core_.slots_of(op.kind) * op.count * bound_.warps * core_.simt().warp_size;
    bound_.lane_ops.clear();
    add(work, false, std::exchange(run_reads_, 0), executions);
  }

  /// Register spills are stored and reloaded around each step.
  void spill(double executions) {
    bound_.steps.push_back({Step::Kind::Spill});
    bound_.activity.transferred += Bytes{(bound_.spill_stores + bound_.spill_reloads) * executions};
  }

  void compute(const kernel::Instruction& instruction, const Executable::Note& note, double executions) {
    if (instruction.opcode == kernel::Opcode::Matrix) {
      Work work = costs_.of_matmul(instruction, note);
      if (const double shared = shared_busy(core_, work); bound_.resident > 1 && shared < work.busy)
        work.chain = std::exchange(work.busy, shared);
      count_product(instruction, executions);
      return add(work, !instruction.on_lanes, note.reads, executions);
    }
    const auto [type, rows, cols] = costs_.tile_of(instruction);
    const double elements = static_cast<double>(rows) * cols;
    if (instruction.is_vector(kernel::VectorOp::MultiplyAdd))
      bound_.activity.lane_macs += elements * executions;
    if (core_.vliw_slots() == 1 || elements > most_packed * bound_.warps * core_.simt().warp_size) {
      add(costs_.of_elements(instruction), false, note.reads, executions);
      if (launch_.values[instruction.result].is_by_rows && !bound_.steps.empty() &&
          bound_.steps.back().kind == Step::Kind::Vector)
        bound_.steps.back().is_by_rows = true;
      return;
    }
    expand(core_, instruction, type, rows, cols, bound_.warps, 0, bound_.lane_ops);
    run_reads_ |= note.reads;
  }

  void add(const Work& work, bool on_matrix, PipeSet reads, double executions) {
    if (work.busy == 0 && work.special == 0) return;
    // A compiler interleaves neighbouring vector instructions, so their two pipes work side by side.
    const bool joins = !on_matrix && !bound_.steps.empty() && bound_.steps.back().kind == Step::Kind::Vector;
    if (bound_.footprint.spilled.value > 0 && !joins) spill(executions);
    bound_.fragment_bytes = std::max(bound_.fragment_bytes, work.fragment_bytes);
    bound_.activity.issued_macs += work.issued_macs * executions;
    bound_.activity.lane_ops += work.lane_ops * executions;
    bound_.activity.scratchpad += Bytes{work.scratchpad_bytes * executions};
    bound_.compute_busy[on_matrix ? Unit::Matrix : Unit::Vector] += work.busy * executions;
    bound_.compute_busy[Unit::Special] += work.special * executions;
    if (!joins) bound_.steps.push_back({on_matrix ? Step::Kind::Matrix : Step::Kind::Vector});
    Step& step = bound_.steps.back();
    step.reads |= reads;
    step.busy += work.busy;
    step.special += work.special;
    step.latency += work.latency;
    step.chain += work.chain;
    step.overlap = work.overlap;
    if (work.fragment_bytes > 0)
      step.after_reads = std::min(1.0, bound_.fragment_lead / work.division.pieces[2]);
  }

  const kernel::Program& program_;
  const hardware::Core& core_;
  kernel::Evaluator& values_;
  ConcreteLaunch& bound_;
  const kernel::Launch& launch_;
  LoopNest nest_;
  TileCosts costs_;
  PipeSet run_reads_ = 0;
};

}  // namespace

void bind_streams(const Executable& executable, std::size_t launch, const hardware::Core& core,
                  kernel::Evaluator& values, TallyMemo& memo, ConcreteLaunch& bound) {
  bound.steps.clear();
  bound.transfers.clear();
  bound.lane_ops.clear();
  bound.tokens.assign(bound.launch->tokens.size(), {});
  bound.fragment_bytes = 0;
  bound.is_irregular = false;
  bound.activity = {};
  bound.compute_busy = {};
  StreamBinder binder(executable.program(), core, values, memo, bound);
  const std::vector<kernel::Stream>& streams = bound.launch->streams;
  for (std::size_t stream = 0; stream < streams.size(); ++stream)
    binder.bind(streams[stream].code, executable.notes(launch, stream));
  for (const TokenUse& use : bound.tokens)
    if (use.wait != nullptr && std::abs(use.waits - use.signals) > 1e-9 * use.waits)
      throw InputError(use.wait->where,
                       fmt::format("each block waits {:g} times for '{}', but signals it {:g} times",
                                   use.waits, bound.launch->tokens[use.wait->token], use.signals));
}

}  // namespace tcosim::engine
