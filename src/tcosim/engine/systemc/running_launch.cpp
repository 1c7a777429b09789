#include "tcosim/engine/systemc/running_launch.hpp"

namespace tcosim::engine {

RunningLaunch::RunningLaunch(const Executable& executable, const ConcreteLaunch& bound,
                             const hardware::Core& core, kernel::Evaluator& values, Accounts& accounts)
    : executable_(executable),
      bound_(bound),
      values_(values),
      costs_{core, *bound.launch, values, *bound.code, bound.warps, bound.shared},
      index_(bound.launch - executable.program().launches.data()),
      causes_(launch().tokens.size(), Cause::Sync) {
  for (int stream = 0; stream < std::ssize(launch().streams); ++stream) {
    const std::vector<kernel::Instruction>& code = launch().streams[stream].code;
    const auto has = [&](kernel::Opcode opcode) {
      return std::ranges::count(code, opcode, &kernel::Instruction::opcode) > 0;
    };
    const bool computes =
        has(kernel::Opcode::Matrix) || has(kernel::Opcode::Vector) || has(kernel::Opcode::Reduce);
    actors_.push_back(computes && core.is_simt() ? static_cast<int>(bound.warps) : 1);
    first_numbers_.push_back(static_cast<int>(accounts.instructions.size()));
    items_.emplace_back(code.size());
    for (int position = 0; position < std::ssize(code); ++position) {
      accounts.instructions.push_back({static_cast<int>(index_), stream, position});
      if (code[position].opcode == kernel::Opcode::Signal &&
          (has(kernel::Opcode::Load) || has(kernel::Opcode::Store)))
        causes_[code[position].token] = has(kernel::Opcode::Load) ? Cause::Loads : Cause::Stores;
    }
  }
  // SystemC would wrap any exception from `compile`, so all reachable instructions are compiled up front.
  for (int stream = 0; stream < std::ssize(items_); ++stream) {
    for (int at = 0; at < std::ssize(items_[stream]); at += item(stream, at).length) {
      const kernel::Instruction& next = launch().streams[stream].code[at];
      if (next.opcode == kernel::Opcode::Loop && values.indices_in(next.counter.count) == 0 &&
          trips(next.counter) == 0)
        at = item(stream, at).end;
    }
  }
}

void RunningLaunch::enter(std::int64_t block) {
  const kernel::Grid& grid = launch().grid;
  std::size_t axis = grid.axes.size();
  if (grid.group != kernel::no_expr) {
    const std::int64_t rows = bound_.counts[axis - 2];
    const std::int64_t cols = bound_.counts[axis - 1];
    const std::int64_t band = std::clamp<std::int64_t>(values_[grid.group], 1, rows);
    const std::int64_t place = block % (rows * cols);
    const std::int64_t first_row = place / (band * cols) * band;
    const std::int64_t height = std::min(band, rows - first_row);
    set_index(grid.axes[axis - 2].index, first_row + place % (band * cols) % height);
    set_index(grid.axes[axis - 1].index, place % (band * cols) / height);
    block /= rows * cols;
    axis -= 2;
  }
  for (; axis-- > 0; block /= bound_.counts[axis])
    set_index(grid.axes[axis].index, block % bound_.counts[axis]);
}

std::int64_t RunningLaunch::weight_of(std::int64_t block) {
  enter(block);
  std::int64_t weight = 1;
  for (std::size_t stream = 0; stream < launch().streams.size(); ++stream) {
    const std::vector<kernel::Instruction>& code = launch().streams[stream].code;
    for (std::size_t at = 0; at < code.size(); ++at) {
      if (code[at].opcode != kernel::Opcode::Loop) continue;
      const std::int64_t count = trips(code[at].counter);
      weight += count;
      if (count == 0 || code[at].counter.index != kernel::no_symbol)
        at = executable_.notes(index_, stream)[at].end;
    }
  }
  return weight;
}

std::optional<Transfer> RunningLaunch::transfer_of(const kernel::Instruction& instruction) const {
  if (executable_.program().storage[instruction.access.tensor].place.placement ==
      kernel::Placement::Scratchpad)
    return std::nullopt;
  const auto found = std::ranges::find(bound_.transfers, &instruction.access, &Transfer::access);
  if (found != bound_.transfers.end()) return *found;
  // The fast engine samples conditions, and may have missed a rare one.
  return Transfer{.access = &instruction.access,
                  .is_store = instruction.opcode == kernel::Opcode::Store,
                  .run_bytes = HUGE_VAL,
                  .sharers = 1};
}

void RunningLaunch::add_work(Item& item, int stream, int position) const {
  const std::span code = std::span(launch().streams[stream].code).subspan(position);
  const kernel::Instruction& first = code.front();
  const Executable::Note& note = executable_.notes(index_, stream)[position];
  if (first.opcode == kernel::Opcode::Matrix) {
    item.work = costs_.of_matmul(first, note);
    item.parts = {shared_busy(costs_.core, item.work)};
  } else {
    item.length =
        static_cast<int>(std::ranges::find_if_not(code, &kernel::Instruction::is_on_elements) - code.begin());
  }
  if (!costs_.core.is_simt()) {
    for (const kernel::Instruction& each : code.first(first.is_on_elements() ? item.length : 0)) {
      const Work work = costs_.of_elements(each);
      item.work.busy += work.busy;
      item.work.special += work.special;
      item.work.latency += work.latency;
      item.parts.push_back(work.busy + work.special);
    }
    item.has_work = item.work.busy > 0 || item.work.special > 0;
    return;
  }
  WarpCode body;
  if (first.opcode == kernel::Opcode::Matrix) {
    add_matmul_code(costs_, first, note, item.number, body);
  } else {
    add_vector_code(costs_, code.first(item.length), item.number, body);
  }
  if (bound_.footprint.spilled.value > 0 && !body.empty())
    add_spill_code(costs_, bound_.spill_stores, bound_.spill_reloads, item.number, item.code);
  std::ranges::copy(body, std::back_inserter(item.code));
}

Item RunningLaunch::compile(int stream, int position) const {
  const std::vector<kernel::Instruction>& code = launch().streams[stream].code;
  const std::vector<Executable::Note>& notes = executable_.notes(index_, stream);
  const kernel::Instruction& instruction = code[position];
  Item item{
      .instruction = &instruction, .number = first_numbers_[stream] + position, .end = notes[position].end};
  const kernel::Instruction* indexed = nullptr;
  if (instruction.opcode == kernel::Opcode::Load || instruction.opcode == kernel::Opcode::Store) {
    item.transfer = transfer_of(instruction);
    if (item.transfer) indexed = &instruction;
  } else if (instruction.opcode == kernel::Opcode::End) {
    indexed = &code[std::ranges::find(notes, position, &Executable::Note::end) - notes.begin()];
  } else if (instruction.opcode == kernel::Opcode::Matrix || instruction.is_on_elements()) {
    add_work(item, stream, position);
  }
  if (indexed != nullptr && costs_.core.is_simt())
    add_index_code(costs_.core, index_operations(*indexed, values_), bound_.warps / actors_[stream],
                   item.number, item.code);
  item.has_work |= !item.code.empty();
  for (int at = position; at < position + item.length; ++at) {
    item.awaits_loads |= (notes[at].reads >> static_cast<unsigned>(Pipe::Transfer) & 1) != 0;
    std::ranges::copy_if(code[at].operands, std::back_inserter(item.reads),
                         [&](int value) { return std::ranges::count(item.writes, value) == 0; });
    if (code[at].result >= 0 && code[at].opcode != kernel::Opcode::Load)
      item.writes.push_back(code[at].result);
  }
  return item;
}

}  // namespace tcosim::engine
