#include "tcosim/system/memory/mapper.hpp"

#include <algorithm>

namespace tcosim::system {
namespace {

/// Hundreds of schedules may come within such a share of the best. The catalogue's kernels that multiply
/// nothing have the most, and take least of a workload's time.
constexpr double least_gain = 1e-3;
constexpr double least_gain_of_vector_work = 1e-2;

bool multiplies(const engine::Executable& executable) {
  for (const kernel::Launch& launch : executable.program().launches)
    for (const kernel::Stream& stream : launch.streams)
      if (std::ranges::count(stream.code, kernel::Opcode::Matrix, &kernel::Instruction::opcode) > 0)
        return true;
  return false;
}

}  // namespace

Mapper::Call& Mapper::call_of(const workload::Operator& op, const kernel::Structure& structure) {
  const kernel::Kernel* kernel = &kernel_of(op);
  if (const auto known = calls_.find(std::tie(kernel, op.sizes, structure)); known != calls_.end())
    return known->second;
  const Settings sizes = engine::as_settings(op.sizes);
  Call call{op.own_kernel, op.own_kernel ? std::vector{backend_.compiled(*kernel, sizes, structure)}
                                         : backend_.resolve(op.kernel, sizes, structure)};
  call.candidate_sets.resize(call.kernels.size());
  for (std::size_t i = 0; i < call.kernels.size(); ++i) {
    engine::SearchOptions& options = call.kernels[i].options;
    if (options.menu.empty())
      options.least_gain =
          op.own_kernel || multiplies(*call.kernels[i].executable) ? least_gain : least_gain_of_vector_work;
    options.spares_room = !options.menu.empty();
    if (keeps_listings_) options.kept = &call.candidate_sets[i];
  }
  return calls_.emplace(std::tuple{kernel, op.sizes, structure}, std::move(call)).first->second;
}

const engine::Plan& Mapper::plan(const workload::Operator& op, const kernel::Structure& structure) {
  Call& call = call_of(op, structure);
  if (!call.plan.empty()) return call.plan;
  engine::Plan plan = engine::schedule(call.kernels, {}, machine(), engine_);
  if (!op.weight.empty() && structure.result && bits_of(structure.dtype) <= 8 &&
      plan.back().routine == nullptr) {
    const workload::Operator quantise{
        .kernel = "quantise", .sizes = {{"m", op.size("batch", 1) * op.size("m")}, {"n", op.size("k")}}};
    plan.insert(plan.begin(), best(quantise, {.dtype = *structure.result,
                                              .placement = kernel::Placement::Fresh,
                                              .result = structure.dtype}));
  }
  return call.plan = std::move(plan);
}

bool Mapper::retarget(std::size_t kept_bytes) {
  keeps_listings_ = true;
  engine_.remember_more();
  std::size_t bytes = 0;
  for (auto& [key, call] : calls_) {
    call.plan.clear();
    for (const std::optional<engine::CandidateSet>& candidate_set : call.candidate_sets)
      bytes += sizeof(Call) + (candidate_set ? candidate_set->bytes() : 0);
  }
  if (backend_.retarget() && bytes <= kept_bytes) return true;
  forget();
  return false;
}

double Mapper::compute_cycles(const engine::Mapped& mapped) {
  engine_.bind(*mapped.executable, machine(), machine().chip.clock, mapped.mapping.symbols);
  const engine::Estimate ideal = engine_.execute({.ideal_memory = true});
  return ideal.cycles - ideal.launch_cycles;
}

}  // namespace tcosim::system
