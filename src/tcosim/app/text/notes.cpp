#include "tcosim/app/text/notes.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/setting_notes.hpp"
#include "tcosim/app/text/text_table.hpp"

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
  std::vector<std::string> targets;
  if (slo.ttft) targets.push_back("the first token (TTFT) within " + to_string(*slo.ttft));
  if (slo.tpot) targets.push_back("each later token (TPOT) within " + to_string(*slo.tpot));
  if (slo.latency) targets.push_back("a latency within " + to_string(*slo.latency));
  if (targets.empty()) return text;
  text += ", with " + listed(targets);
  if (workload.pinned_load()) return text;
  return text + (workload.kind() == workload::TaskKind::Serve && workload.searches_closed_loop()
                     ? " on average in a closed loop"
                     : fmt::format(" for {:g}% of requests", 100 * slo.quantile()));
}

std::string describe(const study::Study& study) {
  if (study.jobs.size() == 1) return describe(study.jobs[0]);
  std::vector<std::string> parts;
  parts.reserve(study.jobs.size());
  for (const workload::Job& job : study.jobs)
    parts.push_back(
        fmt::format("{:g} {} of {}", job.workload.weight, priced_unit_of({&job, 1}), describe(job)));
  return fmt::format("several workloads{}, where one mix is {}", study.shares_chips ? " on shared chips" : "",
                     fmt::join(parts, "; plus "));
}

std::string describe(const study::KeySpace& space) {
  std::vector<std::string> axes;
  axes.reserve(space.axes.size());
  for (const study::KeyAxis& axis : space.axes)
    axes.push_back(fmt::format("{} ({} values, {} to {})", fmt::join(axis.paths, " with "),
                               with_commas(axis.size), axis.at(0)[0].text, axis.at(axis.size - 1)[0].text));
  return fmt::format("{}", fmt::join(axes, ", "));
}

std::string timeline_sentence(const study::Study& study) {
  const study::ProjectTimeline& timeline = study.costs.timeline;
  std::vector<std::string> sentences;
  if (const double years = timeline.years_of_waiting(); years > 0)
    sentences.push_back(
        fmt::format("The comparison starts in {:.0f} months, when a new chip would be ready.", 12 * years));
  if (const double speedup = timeline.bought_speedup(); speedup > 1)
    sentences.push_back(
        fmt::format("Bought and rented chips therefore stand for their successors, assumed to be {:.2f}x "
                    "as fast as today's at the same price and power.",
                    speedup));
  if (timeline.workload_growth > 0)
    sentences.push_back(fmt::format("The work in the same number of {} grows by {:g}% each year from today.",
                                    study::work_unit_of(study.jobs), 100 * timeline.workload_growth));
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string priced_unit_of(std::span<const workload::Job> jobs) {
  std::string things = study::work_unit_of(jobs);
  if (things != "tokens") return things;
  constexpr EnumArray<workload::TaskKind, std::string_view> kinds{{"output ", "", "training "}};
  return fmt::format("{}{}", kinds[jobs[0].workload.kind()], things);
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
  // A job does not know that the study's demand sizes its training run.
  if (study.costs.demand.sizes_a_fleet())
    std::erase_if(notes,
                  [](const std::string& note) { return note.starts_with("With no 'chips', training"); });
  return notes;
}

std::string label_of(const hardware::Trust& trust) {
  std::string text(name_of(trust.level));
  if (trust.level == hardware::Trust::Level::Derived)
    text += fmt::format(" from {} ({:.2f}x)", trust.relative, trust.distance);
  return trust.is_validated ? text : text + ", unvalidated";
}

std::string timing_basis(const hardware::Trust& trust) {
  if (trust.level == hardware::Trust::Level::Datasheet) return "datasheet only";
  return trust.level == hardware::Trust::Level::Calibrated ? "this chip" : trust.relative;
}

std::string basis_sentence(const hardware::Trust& trust, std::string_view chip) {
  if (trust.level == hardware::Trust::Level::Datasheet)
    return fmt::format("Timings of {} rest on datasheets alone.", chip);
  if (trust.level == hardware::Trust::Level::Calibrated)
    return fmt::format("Timings of {} are fitted to measurements of the real hardware.", chip);
  return fmt::format("Timings of {} are extrapolated from measurements of {}{}.", chip, trust.relative,
                     trust.distance < 1.05 ? ""
                                           : fmt::format(", across a difference of {:.1f}x in {}",
                                                         trust.distance, trust.resource));
}

std::string trust_note(const hardware::Trust& trust, std::string_view what) {
  const std::string basis = basis_sentence(trust, "this chip");
  if (trust.level == hardware::Trust::Level::Datasheet) return basis + " No measurement checks them.";
  return fmt::format("{} Those measurements {} {}; docs/accuracy.md has the errors.", basis,
                     trust.is_validated ? "include" : "do not include", what);
}

std::string evidence_note(const hardware::Trust& first, const std::string& first_name,
                          const hardware::Trust& second, const std::string& second_name) {
  std::string basis = basis_sentence(first, first_name);
  if (first_name != second_name) {
    const std::string both = listed({first_name, second_name});
    basis = basis_sentence(first, both) != basis_sentence(second, both)
                ? basis + " " + basis_sentence(second, second_name)
                : basis_sentence(first, both);
  }
  if (first.level == hardware::Trust::Level::Datasheet && second.level == first.level) return basis;
  return basis + (first.is_validated && second.is_validated
                      ? " The measurements include deployments of this kind; docs/accuracy.md has the errors."
                      : " The measurements do not cover this exact kind of workload; docs/accuracy.md has "
                        "the errors.");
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
    notes.push_back(fmt::format(
        "This chip has no fp64. Software emulates each operation with {:g} full-rate instructions.",
        core.emulated_fp64));
  if (const auto limit = silicon.violated_limit())
    notes.push_back(fmt::format("This chip cannot be built: {}.", limit->reason));
}

std::string cost_note() {
  return "Costs are estimates, since foundries and buyers publish no prices. Some inputs are uncertain by a "
         "factor "
         "of two; `tcosim inspect` shows their sources and ranges.";
}

}  // namespace tcosim::app
