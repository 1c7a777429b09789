#include "tcosim/mapper/mapper.hpp"

namespace tcosim {

const Mapped& Mapper::best(const Operator& op, const Structure& structure) {
  std::tuple key{op.kernel, structure, op.sizes};
  if (const auto known = mappings_.find(key); known != mappings_.end()) return known->second;
  return mappings_
      .emplace(std::move(key), backend_.plan(op.kernel, as_settings(op.sizes), structure, {}, engine_).back())
      .first->second;
}

double Mapper::compute_cycles(const Mapped& mapped) {
  engine_.bind(*mapped.executable, machine(), machine().chip.clock, mapped.mapping.symbols);
  const Estimate ideal = engine_.execute({.ideal_memory = true});
  return ideal.cycles - ideal.launch_cycles;
}

}  // namespace tcosim
