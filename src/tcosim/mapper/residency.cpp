#include "tcosim/mapper/residency.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim {
namespace {

using Id = OperatorGraph::Id;

constexpr double scratchpad_share = 0.5;
/// Less room than this share of the weights gains too little to be worth the searches.
constexpr double least_weight_share = 0.05;
/// What others keep is counted in this many steps of the scratchpad, so that operators can share programs.
constexpr double kept_steps = 16;

Home home_on(const Chip& chip) {
  if (chip.on_chip.size.value > 0) return chip.on_chip.kind == OnChipKind::Cache ? Home::Fresh : Home::OnChip;
  return !chip.core.is_simt() && chip.cores == 1 ? Home::Scratchpad : Home::Dram;
}

class Placer {
 public:
  Placer(OperatorGraph& graph, const Numerics& numerics, const Mapper& mapper, Keep keep)
      : graph_(graph),
        operators_(graph.operators()),
        numerics_(numerics),
        mapper_(mapper),
        chip_(mapper.machine().chip),
        home_(keep == Keep::Nothing ? Home::Dram : home_on(chip_)),
        room_(room_on_chip(chip_)),
        stays_(operators_.size()),
        live_(operators_.size()) {
    if (home_ == Home::Dram) return;
    keep_results();
    // Whole tiles go from DRAM to the arrays through a queue, and never settle in the scratchpad.
    if (home_ == Home::Scratchpad && chip_.core.matrix.whole_tiles) return;
    const Bytes weights = numerics.weight_bytes(graph);
    const Bytes left = home_ == Home::Fresh
                           ? room_ - Bytes{graph.peak_live_elements() * bytes_of(numerics.activations)}
                           : room_ - std::ranges::max(live_);
    if (keep == Keep::All && left >= weights * (home_ == Home::Fresh ? 1 : least_weight_share))
      for_weights_ = std::min(left, weights);
  }

  std::vector<std::pair<Operator, Structure>> run() {
    std::vector<std::pair<Operator, Structure>> placed;
    Bytes left = for_weights_;
    for (Id id = 0; id < operators_.size(); ++id) {
      Operator op = operators_[id];
      const Bytes weights = numerics_.weight_bytes(op);
      const std::int64_t kept =
          op.weight.empty() || weights.value == 0
              ? 0
              : std::llround(std::min<double>(op.count, std::floor(left / weights + 1e-9)));
      left = left - weights * kept;
      if (kept > 0 && kept < op.count) {
        placed.emplace_back(op, structure_of(id, true));
        placed.back().first.count = kept;
        placed.back().first.name += ".on_chip";
        op.count -= kept;
        placed.emplace_back(std::move(op), structure_of(id, false));
      } else {
        placed.emplace_back(std::move(op), structure_of(id, kept > 0));
      }
    }
    return placed;
  }

 private:
  Bytes result_bytes(Id id) const {
    const Operator& op = operators_[id];
    const bool reads_cache = op.part == Part::Attention && op.weight.empty();
    return Bytes{op.output_elements *
                 bytes_of(reads_cache ? numerics_.activations
                                      : op.result.value_or(op.dtype.value_or(numerics_.activations)))};
  }

  void keep_results() {
    const std::vector<Id> last = graph_.last_readers();
    // Other chips read and write DRAM.
    std::vector<bool> travels(operators_.size());
    for (Id id = 0; id < operators_.size(); ++id)
      for (const Id input : graph_.inputs(id))
        if (input != OperatorGraph::outside && operators_[id].collective) travels[input] = travels[id] = true;
    for (Id id = 0; id < operators_.size(); ++id) {
      if (last[id] == id) continue;
      if (home_ == Home::Fresh) {
        stays_[id] = true;
        continue;
      }
      const std::span life = std::span(live_).subspan(id, last[id] - id + 1);
      stays_[id] = !travels[id] && std::ranges::max(life) + result_bytes(id) <= room_;
      if (!stays_[id]) continue;
      for (Bytes& bytes : life) bytes += result_bytes(id);
    }
  }

  Structure structure_of(Id id, bool keeps_weights) const {
    const Operator& op = operators_[id];
    Structure structure{.dtype = op.dtype.value_or(numerics_.activations), .result = op.result};
    if (op.collective || home_ == Home::Dram) return structure;
    Bytes others = live_[id] + for_weights_;
    std::vector<Id> counted;
    const auto place = [&](const std::string& tensor, Id maker) {
      structure.places[tensor] = {home_};
      if (std::ranges::count(counted, maker) == 0)
        others = others - result_bytes(counted.emplace_back(maker));
    };
    const std::vector<Id>& inputs = graph_.inputs(id);
    for (std::size_t i = 0; i < std::min(inputs.size(), op.reads.size()); ++i)
      if (inputs[i] != OperatorGraph::outside && stays_[inputs[i]]) place(op.reads[i], inputs[i]);
    const std::vector<Tensor>& tensors = mapper_.kernel_of(op).signature.tensors;
    if (stays_[id]) place(std::ranges::find(tensors, TensorRole::Output, &Tensor::role)->name, id);
    if (keeps_weights) {
      structure.places[op.weight] = {home_ == Home::Fresh ? Home::Warm : home_};
      others = others - numerics_.weight_bytes(op);
    }
    const double step = chip_.core.scratchpad.size.value / kept_steps;
    if (home_ == Home::Scratchpad)
      structure.kept_bytes = std::llround(std::round(others.value / step) * step);
    return structure;
  }

  const OperatorGraph& graph_;
  const std::vector<Operator>& operators_;
  const Numerics& numerics_;
  const Mapper& mapper_;
  const Chip& chip_;
  Home home_;
  Bytes room_;
  std::vector<bool> stays_;
  /// The results on chip while each operator runs.
  std::vector<Bytes> live_;
  Bytes for_weights_;
};

}  // namespace

Bytes room_on_chip(const Chip& chip) {
  if (home_on(chip) == Home::Scratchpad) return chip.core.scratchpad.size * scratchpad_share;
  return chip.on_chip.size * chip.on_chip.usable;
}

std::vector<std::pair<Operator, Structure>> place_tensors(OperatorGraph graph, const Numerics& numerics,
                                                          const Mapper& mapper, Keep keep) {
  return Placer(graph, numerics, mapper, keep).run();
}

}  // namespace tcosim
