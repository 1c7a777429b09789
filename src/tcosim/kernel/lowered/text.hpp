#pragma once

#include <string>

#include "tcosim/kernel/lowered/program.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::kernel {

/// Parses and verifies a `.lowered` file.
Program parse_program(const SourceFile& file);

/// Text that parses back to the same program. With `values`, it states them as its sizes and knobs.
std::string print_program(const Program& program, const SymbolValues& values = {});

/// A short label for an instruction, without operands or shapes: "sum = matrix", "store c".
std::string print_briefly(const Program& program, const Launch& launch, const Instruction& instruction);

}  // namespace tcosim::kernel
