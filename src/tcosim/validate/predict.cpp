#include "tcosim/validate/predict.hpp"

#include <algorithm>
#include <map>

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include "tcosim/mapper/mapper.hpp"
#include "tcosim/silicon/silicon.hpp"
#include "tcosim/validate/setup.hpp"

namespace tcosim {
namespace {

Structure structure_of(const KernelCall& call, const Chip& chip, const Setup& setup) {
  Structure structure{call.dtype};
  if (setup.warm == Warmth::None || chip.on_chip.kind != OnChipKind::Cache) return structure;
  Bytes working_set;
  for (const KernelCall::Operand& operand : call.operands) {
    if (operand.is_weight && setup.warm == Warmth::Activations) continue;
    working_set += Bytes{operand.bytes} * (operand.is_weight ? setup.weight_copies : 1);
    structure.homes[operand.tensor] = Home::OnChip;
  }
  if (working_set > chip.on_chip.size * chip.on_chip.usable) structure.homes.clear();
  return structure;
}

Seconds roofline(const KernelCall& call, const Chip& chip, const Activity& activity) {
  Bytes bytes;
  for (const KernelCall::Operand& operand : call.operands) bytes += Bytes{operand.bytes};
  // The peak is that of the units that lowering chose.
  double peak = static_cast<double>(chip.cores) * chip.core.lanes() * chip.clock.value;
  for (const ElementType type : values_of<ElementType>())
    if (activity.matrix_macs[type] > 0) peak = chip.peak_macs(type);
  return std::max(Seconds{call.op.macs / peak}, bytes / chip.dram.bandwidth);
}

/// One thread's chips, set-ups and schedules.
class Predictor {
 public:
  Predictor(const KernelLibrary& library, std::filesystem::path folder)
      : library_(library), folder_(std::move(folder)) {}

  Prediction predict(const KernelCall& call) {
    try {
      Mapper& mapper = mapper_for(call.chip);
      const Chip& chip = mapper.machine().chip;
      const Setup& setup = setup_for(call.source);
      const Estimate& estimate =
          mapper.best(call.op, structure_of(call, chip, setup), call.pins).mapping.estimate;
      return {estimate.time + setup.overhead, roofline(call, chip, estimate.activity) + setup.overhead};
    } catch (const InputError& error) {
      return {.note = error.summary()};
    } catch (const Infeasible& infeasible) {
      return {.note = infeasible.what()};
    }
  }

 private:
  Mapper& mapper_for(const std::string& name) {
    if (!machines_.contains(name)) machines_.emplace(name, Silicon(load_chip({name, {}, folder_})).machine);
    return mappers_.try_emplace(name, library_, machines_.at(name)).first->second;
  }

  const Setup& setup_for(const std::string& name) {
    if (!setups_.contains(name))
      setups_[name] =
          name.empty() ? Setup{} : load_object(open_source(Shelf::Setup, {name, {}, folder_}), setup_keys);
    return setups_.at(name);
  }

  const KernelLibrary& library_;
  std::filesystem::path folder_;
  std::map<std::string, Machine> machines_;
  std::map<std::string, Mapper> mappers_;
  std::map<std::string, Setup> setups_;
};

}  // namespace

std::vector<Prediction> predict(const KernelTable& table) {
  const KernelLibrary library;
  tbb::enumerable_thread_specific<Predictor> predictors(std::cref(library),
                                                        std::filesystem::path(table.csv.file).parent_path());
  std::vector<Prediction> predictions(table.calls.size());
  tbb::parallel_for(std::size_t{0}, predictions.size(), [&](std::size_t row) {
    predictions[row] = predictors.local().predict(table.calls[row]);
  });
  return predictions;
}

}  // namespace tcosim
