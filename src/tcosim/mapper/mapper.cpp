#include "tcosim/mapper/mapper.hpp"

namespace tcosim {

const Plan& Mapper::plan(const Operator& op, const Structure& structure) {
  const Kernel& kernel = kernel_of(op);
  if (const auto known = plans_.find(std::tuple{&kernel, op.sizes, structure}); known != plans_.end())
    return known->second;
  const Settings sizes = as_settings(op.sizes);
  Plan plan = op.own_kernel ? Plan{backend_.map(kernel, sizes, structure, {}, engine_)}
                            : backend_.plan(op.kernel, sizes, structure, {}, engine_);
  if (!op.weight.empty() && structure.result && bits_of(structure.dtype) <= 8 &&
      plan.back().routine == nullptr) {
    const Operator quantise{.kernel = "quantise",
                            .sizes = {{"m", op.size("batch", 1) * op.size("m")}, {"n", op.size("k")}}};
    plan.insert(plan.begin(),
                best(quantise, {.dtype = *structure.result, .home = Home::Fresh, .result = structure.dtype}));
  }
  return plans_.emplace(std::tuple{&kernel, op.sizes, structure}, std::move(plan)).first->second;
}

double Mapper::compute_cycles(const Mapped& mapped) {
  engine_.bind(*mapped.executable, machine(), machine().chip.clock, mapped.mapping.symbols);
  const Estimate ideal = engine_.execute({.ideal_memory = true});
  return ideal.cycles - ideal.launch_cycles;
}

}  // namespace tcosim
