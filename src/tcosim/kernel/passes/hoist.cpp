#include <algorithm>

#include "tcosim/kernel/passes/passes.hpp"

namespace tcosim::kernel {

void passes::hoist(Program& program, const hardware::Architecture& /*chip*/) {
  for (Launch& launch : program.launches) {
    std::vector<Instruction>& code = launch.streams.front().code;
    for (auto load = code.begin(); load != code.end(); ++load) {
      if (load->opcode != Opcode::Load) continue;
      const auto can_pass = [&](const Instruction& earlier) {
        return earlier.opcode == Opcode::Vector && earlier.result != load->result &&
               std::ranges::count(earlier.operands, load->result) == 0 &&
               std::ranges::count(load->operands, earlier.result) == 0;
      };
      const auto place = std::find_if_not(std::make_reverse_iterator(load), code.rend(), can_pass).base();
      std::rotate(place, load, load + 1);
    }
  }
}

}  // namespace tcosim::kernel
