#include "tcosim/kernel/lowered/verify_target.hpp"

#include <fmt/format.h>

#include "tcosim/kernel/lowered/issue_class.hpp"

namespace tcosim::kernel {
namespace {

std::optional<Infeasible> check_units(const Launch& launch, const Instruction& instruction,
                                      const hardware::Architecture& chip) {
  const bool is_matmul = instruction.opcode == Opcode::Matrix;
  if (instruction.is_sparse && !chip.compute.core.matrix.sparse)
    return Infeasible{Obstacle::Kernel, fmt::format("{} has no sparse matrix instruction", chip.name)};
  if (is_matmul && !instruction.on_lanes) {
    if (!chip.compute.core.matrix.supports(instruction.type))
      return Infeasible{Obstacle::Kernel, fmt::format("{} has no matrix instruction for {}", chip.name,
                                                      name_of(instruction.type))};
  } else if (is_matmul || instruction.opcode == Opcode::Vector || instruction.opcode == Opcode::Reduce) {
    const ElementType type = is_matmul ? instruction.type : launch.values[instruction.result].type;
    if (chip.compute.core.cost_of(issue_class(chip.compute.core, VectorOp::Add, type)) == 0)
      return Infeasible{Obstacle::Kernel, fmt::format("{} has no {} arithmetic", chip.name, name_of(type))};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Infeasible> verify_target(const Program& program, const hardware::Architecture& chip) {
  if (program.style != chip.compute.core.style())
    throw InputError(program.launches.front().grid.where,
                     fmt::format("this program is for {} cores, but those of {} are {}",
                                 name_of(program.style), chip.name, name_of(chip.compute.core.style())),
                     "lower the kernel again for this chip");
  for (const Launch& launch : program.launches)
    for (const Stream& stream : launch.streams)
      for (const Instruction& instruction : stream.code)
        if (auto missing = check_units(launch, instruction, chip)) return missing;
  return std::nullopt;
}

}  // namespace tcosim::kernel
