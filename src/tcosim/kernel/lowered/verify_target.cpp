#include "tcosim/kernel/lowered/verify_target.hpp"

#include <fmt/format.h>

#include "tcosim/kernel/lowered/issue_class.hpp"

namespace tcosim::kernel {
namespace {

void verify_units(const Launch& launch, const Instruction& instruction, const hardware::Chip& chip) {
  const bool is_product = instruction.opcode == Opcode::Matrix;
  if (is_product && !instruction.on_lanes) {
    if (!chip.core.matrix.supports(instruction.type))
      throw Infeasible(Obstacle::Kernel, fmt::format("{} has no matrix instruction for {}", chip.name,
                                                     name_of(instruction.type)));
  } else if (is_product || instruction.opcode == Opcode::Vector || instruction.opcode == Opcode::Reduce) {
    const ElementType type = is_product ? instruction.type : launch.values[instruction.result].type;
    if (chip.core.cost_of(issue_class(chip.core, VectorOp::Add, type)) == 0)
      throw Infeasible(Obstacle::Kernel, fmt::format("{} has no {} arithmetic", chip.name, name_of(type)));
  }
}

}  // namespace

void verify_target(const Program& program, const hardware::Chip& chip) {
  if (program.style != chip.core.style)
    throw InputError(program.launches.front().grid.where,
                     fmt::format("this program is for {} cores, but those of {} are {}",
                                 name_of(program.style), chip.name, name_of(chip.core.style)),
                     "lower the kernel again for this chip");
  for (const Launch& launch : program.launches)
    for (const Stream& stream : launch.streams)
      for (const Instruction& instruction : stream.code) verify_units(launch, instruction, chip);
}

}  // namespace tcosim::kernel
