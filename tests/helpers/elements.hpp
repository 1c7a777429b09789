#pragma once

#include <cstdint>

#include "tcosim/kernel/blocked/kernel.hpp"

// What the blocked IR's operations mean for one element.
namespace tcosim {

double apply_to_numbers(kernel::TileOp op, double a, double b);
/// In whole numbers, since a product of two words has more bits than a double.
double apply_to_words(kernel::TileOp op, int bits, double left, double right);

/// An element as memory holds it, and back.
std::uint64_t encode(ElementType type, double value);
double decode(ElementType type, std::uint64_t bits);

}  // namespace tcosim
