#include "tcosim/app/text/notes.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/setting_notes.hpp"

namespace tcosim::app {

std::string describe(const workload::Job& job, std::optional<ElementType> cast_to) {
  const workload::Workload& workload = job.workload;
  constexpr EnumArray<workload::TaskKind, std::string_view> verbs{{"serving", "running", "training"}};
  std::string formats;
  for (const workload::NumberFormat& format : job.formats)
    formats += (formats.empty() ? "" : " or ") + format.name;
  std::string text = fmt::format("{} {} in {}", verbs[workload.kind()], job.model.name,
                                 formats.empty() ? name_of(cast_to.value_or(job.matmul_type())) : formats);
  if (formats.empty() && job.weights.has_value() && job.weights->name != name_of(job.matmul_type()))
    text += fmt::format(" with {} weights", job.weights->name);
  if (job.software->name != workload::default_software) text += " on " + job.software->name;
  if (!job.trace.empty()) {
    text += fmt::format(", a trace of {} requests", with_commas(job.trace.size()));
  } else if (workload.kind() == workload::TaskKind::Serve) {
    text += fmt::format(", {} tokens in and {} out", with_commas(workload.serving().prompt_tokens),
                        with_commas(workload.output_tokens));
  } else if (workload.sequence) {
    text += fmt::format(", {} tokens in a sample", with_commas(*workload.sequence));
  }
  if (const auto* serving = std::get_if<workload::Serving>(&workload.task);
      serving != nullptr && serving->rate)
    text += fmt::format(", {:g} requests/s", *serving->rate);
  if (job.draft) text += ", drafted by " + job.draft->name;
  const workload::Slo& slo = workload.slo;
  if (slo.ttft) text += ", first token within " + to_string(*slo.ttft);
  if (slo.tpot) text += ", later ones within " + to_string(*slo.tpot);
  if (slo.latency) text += ", each within " + to_string(*slo.latency);
  if ((slo.ttft || slo.tpot || slo.latency) && !workload.pinned_load())
    text += workload.kind() == workload::TaskKind::Serve && workload.searches_closed_loop()
                ? " on average in a closed loop"
                : fmt::format(" for {:g}% of arrivals", 100 * slo.quantile());
  return text;
}

std::string describe(const study::Study& study) {
  if (study.jobs.size() == 1) return describe(study.jobs[0]);
  std::vector<std::string> parts;
  parts.reserve(study.jobs.size());
  for (const workload::Job& job : study.jobs)
    parts.push_back(
        fmt::format("{:g} for the {} of {}", job.workload.weight, study::perf_unit(job), describe(job)));
  return fmt::format("a mix{}, with weights of {}", study.shares_chips ? " on shared chips" : "",
                     fmt::join(parts, "; and "));
}

std::string describe(const study::KeySpace& space) {
  std::vector<std::string> axes;
  axes.reserve(space.axes.size());
  for (const study::KeyAxis& axis : space.axes)
    axes.push_back(fmt::format("{} ({} values, {} to {})", fmt::join(axis.paths, " with "),
                               with_commas(axis.size), axis.at(0)[0].text, axis.at(axis.size - 1)[0].text));
  return fmt::format("{}", fmt::join(axes, ", "));
}

std::vector<std::string> study_notes(const study::Study& study) {
  std::vector<std::string> notes;
  const auto add = [&](const std::vector<std::string>& more) {
    for (const std::string& note : more)
      if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  };
  for (const workload::Job& job : study.jobs) add(job.assumptions);
  for (const study::DesignFamily& family : study.families) add(family.chip.assumptions);
  add(idle_settings(study));
  return notes;
}

std::string label_of(const hardware::Trust& trust) {
  std::string text(name_of(trust.level));
  if (trust.level == hardware::Trust::Level::Derived)
    text += fmt::format(" from {} ({:.2f}x)", trust.relative, trust.distance);
  return trust.is_validated ? text : text + ", unvalidated";
}

std::string trust_note(const hardware::Trust& trust, std::string_view what) {
  if (trust.level == hardware::Trust::Level::Datasheet)
    return fmt::format(
        "From a datasheet alone: no measurement stands behind this chip's constants, so {} is unvalidated.",
        what);
  std::string text = "Calibrated: this chip's constants are fitted to measured kernels.";
  if (trust.level == hardware::Trust::Level::Derived)
    text = fmt::format("Derived from {}, which is calibrated; {}.", trust.relative,
                       trust.resource.empty()
                           ? "their main resources are equal"
                           : fmt::format("their main resources differ by up to {:.2f}x, in {}",
                                         trust.distance, trust.resource));
  return text + (trust.is_validated ? " Its file, or docs/accuracy.md, has the errors."
                                    : fmt::format(" No measurement covers {}, so it is unvalidated.", what));
}

Row trust_fields(const hardware::Trust& trust) {
  const bool has_relative = trust.level != hardware::Trust::Level::Datasheet;
  return {{"trust", std::string(name_of(trust.level))},
          has_relative ? Field{"calibrated_on", trust.relative} : Field{"calibrated_on"},
          has_relative ? Field{"distance", trust.distance} : Field{"distance"},
          {"validated", trust.is_validated}};
}

Row latency_fields(const workload::Job& job, const system::Latency& ttft, const system::Latency& tpot,
                   const system::Latency& latency) {
  Row fields;
  const auto add = [&](const std::string& name, const system::Latency& times) {
    fields.insert(fields.end(), {{name + "_ms", times.mean.value * 1e3},
                                 {name + "_p99_ms", times.p99.value * 1e3},
                                 {name + "_tail_ms", times.tail.value * 1e3}});
  };
  if (job.workload.kind() == workload::TaskKind::Infer) add("latency", latency);
  if (job.workload.kind() != workload::TaskKind::Serve) return fields;
  add("ttft", ttft);
  add("tpot", tpot);
  return fields;
}

Field schedule_field(const engine::ScheduledKernel& mapped) {
  Row knobs;
  for (const auto& [name, value] :
       engine::schedule_of(mapped.executable->program().signature, mapped.mapping.symbols))
    knobs.push_back({name, value});
  return {"schedule", knobs};
}

std::string dtype_of(const study::GroupKey& key) {
  return key.work == hardware::WorkKind::Collective ? "" : std::string(name_of(key.dtype));
}

std::string subject_of(const study::GroupKey& key) {
  const std::string& more = key.model.empty() ? key.variant : key.model;
  return more.empty() ? key.chip : key.chip + " " + more;
}

Row group_fields(const study::GroupKey& key) {
  return {{"work", std::string(name_of(key.work))},
          {"source", key.source},
          {"chip", key.chip},
          {"dtype", dtype_of(key)},
          {"model", key.model},
          {"variant", key.variant}};
}

void add_chip_notes(const hardware::Silicon& silicon, ElementType dtype, std::vector<std::string>& notes) {
  if (const hardware::Core& core = silicon.machine.chip.compute.core;
      dtype == ElementType::Fp64 && core.issue[hardware::IssueClass::Fp64] == 0)
    notes.push_back(
        fmt::format("This chip has no fp64. Software emulates each operation with {:g} of full rate.",
                    core.emulated_fp64));
  if (const auto limit = silicon.violated_limit())
    notes.push_back(fmt::format("This chip cannot be built: {}.", limit->reason));
}

std::string cost_note() {
  return "No foundry or buyer publishes its prices, so costs are unvalidated. They rest on analysts' figures "
         "and estimates, some uncertain by a factor of two; `tcosim inspect` shows their sources and ranges.";
}

}  // namespace tcosim::app
