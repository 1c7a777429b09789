#include "tcosim/study/sweep/recording.hpp"

#include <fmt/format.h>

#include "tcosim/hardware/chip/chip_file.hpp"

namespace tcosim::study {
namespace {

template <class Object>
std::string lines_of(const Object& original, Keys (*declare)(Object&)) {
  Object object = original;
  std::string text;
  for (const Keys keys = declare(object); const Key& key : keys.all())
    if (const std::string value = key.value(); !value.empty())
      text += fmt::format("  {}: {}\n", key.path, yaml_scalar(value));
  return text;
}

/// Every workload and cost key as YAML, including the defaults that the study leaves out.
std::string inputs_of(const Study& study) {
  const auto& [datacenter, timeline, demand] = study.costs;
  std::string text = "workloads:\n";
  for (const workload::Job& job : study.jobs)
    text += "-" + lines_of(job.workload, workload::workload_keys).substr(1);
  return fmt::format("{}datacenter:\n{}timeline:\n{}fleet:\n{}", text, lines_of(datacenter, datacenter_keys),
                     lines_of(timeline, project_timeline_keys), lines_of(demand, demand_keys));
}

}  // namespace

StudyRecord record_of(const StudySet& studies) {
  const Study& first = studies.variants[0];
  const SourceFile& file = studies.file;
  StudyRecord record{first.name,
                     file.embedded ? std::filesystem::path(file.name).stem().string()
                                   : std::filesystem::absolute(file.name).string(),
                     file.text,
                     {studies.files.begin(), studies.files.end()}};
  for (const Study& study : studies.variants)
    record.variants.push_back({spell(study.variant), inputs_of(study)});
  for (const DesignFamily& family : first.families)
    record.families.push_back({family.name, hardware::print_layers(*family.chip.layers)});
  return record;
}

ResultRecord record_of(const Study& study, std::size_t variant, const DesignResult& design) {
  ResultRecord record{static_cast<std::int64_t>(variant), static_cast<std::int64_t>(design.id.family),
                      static_cast<std::int64_t>(design.id.variation), design.label,
                      hardware::print_settings(study.varied(design.id))};
  if (!design.reason.empty()) {
    record.cause = name_of(design.obstacle);
    record.reason = design.reason;
    return record;
  }
  const Score& score = design.score;
  record.perf = score.perf;
  record.chips = score.chips;
  record.capex_usd = score.capex.value;
  record.opex_usd_per_year = score.yearly_opex.value;
  record.tco_usd = score.tco.value;
  record.perf_per_tco = score.perf_per_tco();
  record.die_area_mm2 = score.die_area.value;
  record.tdp_w = score.tdp.value;
  record.response_ms = design.response().value * 1e3;
  return record;
}

}  // namespace tcosim::study
