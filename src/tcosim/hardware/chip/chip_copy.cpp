#include "tcosim/hardware/chip/chip_copy.hpp"

namespace tcosim::hardware {

std::unique_ptr<ChipCopy::Kept>& ChipCopy::spares() {
  thread_local std::unique_ptr<Kept> first;
  return first;
}

ChipCopy::ChipCopy(const Chip& original) : kept_(spares() ? std::move(spares()) : std::make_unique<Kept>()) {
  spares() = std::move(kept_->next);
  kept_->chip = original;
}

ChipCopy::~ChipCopy() {
  kept_->next = std::move(spares());
  spares() = std::move(kept_);
}

}  // namespace tcosim::hardware
