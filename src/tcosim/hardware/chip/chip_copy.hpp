#pragma once

#include <memory>

#include "tcosim/hardware/chip/chip.hpp"

namespace tcosim::hardware {

/// A copy of a chip, with its keys. Declaring the keys takes a hundred times as long as copying, so each
/// thread keeps those of the copies that it has finished with.
class ChipCopy {
 public:
  explicit ChipCopy(const Chip& original);
  ChipCopy(const ChipCopy&) = delete;
  ChipCopy& operator=(const ChipCopy&) = delete;
  ~ChipCopy();

  Chip& chip() const { return kept_->chip; }
  const Keys& keys() const { return kept_->keys; }

 private:
  struct Kept {
    Chip chip;
    Keys keys = chip_keys(chip);
    std::unique_ptr<Kept> next;
  };
  static std::unique_ptr<Kept>& spares();

  std::unique_ptr<Kept> kept_;
};

}  // namespace tcosim::hardware
