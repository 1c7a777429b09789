#include "tcosim/hardware/chip/trust.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "tcosim/hardware/chip/technology.hpp"

namespace tcosim::hardware {
namespace {

auto main_resources(const Chip& chip) {
  const Core& core = chip.compute.core;
  const auto cores = static_cast<double>(chip.compute.cores);
  return std::to_array<std::pair<std::string_view, double>>(
      {{"matrix rate", cores * core.matrix.cells() * chip.compute.clock.value},
       {"vector rate", cores * core.lanes() * chip.compute.clock.value},
       {"DRAM bandwidth", chip.home_bandwidth().value},
       {"on-chip memory", cores * core.scratchpad.size.value + chip.memory.on_chip().size.value},
       {"cores", cores},
       {"clock", chip.compute.clock.value},
       {"matrix unit's size", static_cast<double>(core.matrix.rows * core.matrix.cols)}});
}

}  // namespace

std::vector<ElementType> parse_type_list(const Setting& setting) {
  constexpr auto all = values_of<ElementType>();
  if (lower_case(trim(setting.text)) == "any") return {all.begin(), all.end()};
  std::vector<ElementType> types;
  Setting one = setting;
  for (const std::string& word : split(setting.text, ' ')) {
    one.text = word.ends_with(',') ? word.substr(0, word.size() - 1) : word;
    if (!word.empty()) types.push_back(all[parse_choice(one, all_names<ElementType>())]);
  }
  return types;
}

std::optional<WorkKind> work_kind_of(std::string_view kernel) {
  using enum WorkKind;
  static const std::map<std::string_view, WorkKind> kinds{{"gemm", Gemm},
                                                          {"gemm_scaled", Gemm},
                                                          {"gemm_grouped", Moe},
                                                          {"attention_latent", Mla},
                                                          {"attention_prefill", Prefill},
                                                          {"attention_decode", Decode},
                                                          {"conv", Conv},
                                                          {"elementwise", Vector},
                                                          {"gated_activation", Vector},
                                                          {"softmax", Vector},
                                                          {"rms_norm", Vector},
                                                          {"layer_norm", Vector}};
  const auto found = kinds.find(kernel);
  return found == kinds.end() ? std::nullopt : std::optional(found->second);
}

std::string_view unmeasured_class(const ChipDescription& description) {
  const Chip& chip = description.chip;
  if (chip.physical.wafer_scale) return "wafer-scale chips";
  if (!chip.memory.has_dram()) return "SRAM-only chips";
  if (Materials(chip, *description.material_files).memory.is_bonded()) return "stacked DRAM";
  if (chip.compute.has_mesh()) return "meshes of small cores";
  if (chip.memory.has_far_memory()) return "far memory";
  return chip.memory.dram().prefetch_buffer.value > 0 ? "prefetching of weights" : "";
}

Trust trust_in(const ChipDescription& description, std::optional<WorkKind> kind, ElementType dtype) {
  const auto covers = [&](const Chip& measured) {
    // If the matrix units support both fp16 and bf16, a measurement of either covers both.
    const MatrixUnits& units = measured.compute.core.matrix;
    const bool are_alike = units.supports(ElementType::Fp16) && units.supports(ElementType::Bf16);
    const auto timed_as = [&](ElementType type) {
      return are_alike && type == ElementType::Fp16 ? ElementType::Bf16 : type;
    };
    return std::ranges::count(parse_type_list({.text = measured.calibrated[*kind]}), timed_as(dtype),
                              timed_as) > 0;
  };
  Trust trust;
  const Chip* relative = kind ? description.measured_on[*kind].get() : nullptr;
  trust.is_validated = relative != nullptr && covers(*relative) && unmeasured_class(description).empty();
  // If this kind of work was not measured, fall back on the chip that any other kind was calibrated on.
  for (const auto& measured : description.measured_on.values)
    if (relative == nullptr) relative = measured.get();
  if (relative == nullptr) return trust;

  trust.relative = relative->name;
  trust.level = agree(description.chip, *relative, affects_kernel_time) ? Trust::Level::Calibrated
                                                                        : Trust::Level::Derived;
  const auto ours = main_resources(description.chip);
  const auto theirs = main_resources(*relative);
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const auto [less, more] = std::minmax(ours[i].second, theirs[i].second);
    if (less == 0 || more / less <= trust.distance) continue;
    trust.distance = more / less;
    trust.resource = ours[i].first;
  }
  return trust;
}

}  // namespace tcosim::hardware
