#include "tcosim/study/whatif/moves.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tcosim::study {
namespace {

/// A smaller speed-up may be search noise.
constexpr double least_gain = 1.01;

struct Resource {
  std::string_view key;
  double down = 0.75;
  double up = 1.25;
  /// Applies to systolic arrays only: a SIMT core's matrix units have the shape of its instruction.
  bool is_of_arrays = false;
};

constexpr auto resources = std::to_array<Resource>({{"clock", 0.9, 1.1},
                                                    {"cores"},
                                                    {"core.matrix.count"},
                                                    {"core.matrix.rows", 0.5, 2, true},
                                                    {"core.matrix.cols", 0.5, 2, true},
                                                    {"core.vector.alus"},
                                                    {"core.registers.size"},
                                                    {"core.scratchpad.size"},
                                                    {"core.scratchpad.bytes_per_cycle"},
                                                    {"core.dma.load_bytes_per_cycle"},
                                                    {"on_chip.size"},
                                                    {"on_chip.bytes_per_cycle_per_core"},
                                                    {"dram.size"},
                                                    {"dram.bandwidth"},
                                                    {"dram.prefetch_buffer"},
                                                    {"far_memory.size"},
                                                    {"far_memory.bandwidth"},
                                                    {"mesh.bytes_per_cycle"},
                                                    {"die_link.bandwidth"},
                                                    {"links.bandwidth"},
                                                    {"links.radix"},
                                                    {"network.bandwidth"},
                                                    {"network.oversubscription", 0.5, 2}});

std::vector<Move> steps_of(hardware::Chip chip) {
  const Keys keys = hardware::chip_keys(chip);
  std::vector<Move> moves;
  for (const auto& [path, down, up, is_of_arrays] : resources) {
    const Key& key = keys.find({std::string(path)});
    const bool is_absent =
        (!key.scope.empty() && key.scope != name_of(chip.compute.core.style())) ||
        (is_of_arrays && chip.compute.core.is_simt()) ||
        (path.starts_with("on_chip") && chip.memory.on_chip().size.value == 0) ||
        (path.starts_with("dram") && !chip.memory.has_dram()) ||
        (path.starts_with("die_link") && chip.physical.dies == 1) ||
        (path == "network.oversubscription" && chip.network.scale_out().oversubscription == 1) ||
        (path.starts_with("links") && chip.network.scale_up().count == 0) ||
        (path.starts_with("core.matrix") && chip.compute.core.matrix.count == 0);
    if (is_absent) continue;
    const double now = key.numeric().get().value_or(0);
    for (const double factor : {up, down}) {
      double value = now * factor;
      if (key.is_whole())
        value = factor > 1 ? std::max(now + 1, std::round(value)) : std::min(now - 1, std::round(value));
      if (now > 0 && value > 0 && value >= key.least && value <= key.most)
        moves.push_back({std::string(key.path), key.value(), key.spell(value)});
    }
  }
  return moves;
}

std::vector<DesignFamily> families_of(const Scenario& scenario, std::span<const Move> moves) {
  std::vector<DesignFamily> families{{scenario.chip.chip.name, scenario.chip}};
  for (const Move& move : moves) {
    const Settings change{{move.key, move.to}};
    families.push_back({spell(change), scenario.with(change).chip});
  }
  return families;
}

}  // namespace

Moves::Moves(const Scenario& scenario, int jobs)
    : moves_(steps_of(scenario.chip.chip)),
      // Replaying only some of the moves would set them apart by more than most moves gain.
      ranked_(scenario, families_of(scenario.as_built(), moves_), {.jobs = jobs, .replays_leaders = false}),
      binding_(DesignProfile(ranked_.first()).binding()),
      is_built_for_change_(scenario.chip.chip.commercial.owner_volume.has_value()) {
  const Score& old = ranked_.first().result.score;
  std::vector<Move> ordered;
  for (const auto* designs : {&ranked_.ranking.feasible, &ranked_.ranking.infeasible}) {
    for (const DesignResult& design : *designs) {
      if (design.id.family == 0) continue;
      Move& move = ordered.emplace_back(moves_[design.id.family - 1]);
      move.result = &design;
      if (!design.reason.empty()) continue;
      const Score& now = design.score;
      move.perf = now.perf / now.chips / (old.perf / old.chips);
      move.worth = now.perf_per_tco() / old.perf_per_tco();
      move.area = now.die_area - old.die_area;
      move.tdp = now.tdp - old.tdp;
      move.tco = now.tco / now.chips - old.tco / old.chips;
      move.is_uncertain = is_within_uncertainty(old, now, move.worth, design.odds.of_beating_baseline);
    }
  }
  moves_ = std::move(ordered);
}

const Move* Moves::best_for(const std::function<double(const Move&)>& spent) const {
  const auto gain = [&](const Move& move) {
    return move.perf >= least_gain && spent(move) > 0 ? (move.perf - 1) / spent(move) : 0;
  };
  const auto best = std::ranges::max_element(moves_, {}, gain);
  return best != moves_.end() && gain(*best) > 0 ? &*best : nullptr;
}

}  // namespace tcosim::study
