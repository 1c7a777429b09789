#pragma once

#include <bit>
#include <cstdint>

#include "tcosim/engine/systemc/ticks.hpp"
#include "tcosim/hardware/chip/architecture.hpp"

namespace tcosim::engine {

/// The sectors of one line that a request wants.
struct Piece {
  std::uint64_t line;
  std::uint32_t sectors;
};

/// How addresses fall into lines, slices, channels and rows.
///
/// Consecutive lines are interleaved over all channels and slices. Each such stripe is rotated by a hash, so
/// that no stride camps on one channel.
class MemoryMap {
 public:
  explicit MemoryMap(const hardware::Architecture& chip)
      : sector_bytes(static_cast<std::uint64_t>(
            std::max(chip.compute.core.dma.granule.value, std::ceil(chip.memory.on_chip().line.value / 32)))),
        line_bytes(static_cast<std::uint64_t>(std::ceil(chip.memory.on_chip().line.value / sector_bytes)) *
                   sector_bytes),
        channels(chip.memory.dram().channels.value_or(
            std::clamp(std::llround(chip.memory.dram().bandwidth.value / 32e9), 1LL, 4096LL))),
        slices(chip.memory.on_chip().slices.value_or(channels)),
        lines_in_row_(std::max<std::uint64_t>(
            1, static_cast<std::uint64_t>(chip.memory.dram().row.value) / line_bytes)) {}

  std::uint64_t bytes_in(std::uint32_t sectors) const { return std::popcount(sectors) * sector_bytes; }
  std::uint32_t all_sectors() const { return ~0U >> (32 - line_bytes / sector_bytes); }

  std::uint64_t slice_of(std::uint64_t line) const { return (line + scatter(line / slices)) % slices; }
  std::uint64_t channel_of(std::uint64_t line) const { return (line + scatter(line / channels)) % channels; }
  /// A line's DRAM row, within its channel.
  std::uint64_t row_of(std::uint64_t line) const { return line / channels / lines_in_row_; }

  /// A line is 1 to 32 whole sectors.
  const std::uint64_t sector_bytes;
  const std::uint64_t line_bytes;
  const std::uint64_t channels;
  const std::uint64_t slices;

 private:
  std::uint64_t lines_in_row_;
};

}  // namespace tcosim::engine
