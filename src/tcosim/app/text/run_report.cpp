#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/setting_notes.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/app/text/training_words.hpp"
#include "tcosim/study/tco/goodput.hpp"

namespace tcosim::app {
namespace {

class RunWriter {
 public:
  RunWriter(const workload::Job& job, const system::Deployment& deployment, const system::Reruns* reruns)
      : reruns_(reruns),
        job_(*deployment.pools.back().job),
        workload_(job.workload),
        deployment_(deployment),
        last_(deployment.pools.back()),
        whole_(last_.outcome) {}

  Report write() {
    report_.notes = job_.assumptions;
    const hardware::Chip& chip =
        (job_.decode_chip ? deployment_.pools.front() : last_).device->description.chip;
    const workload::Mesh& plan = whole_.plan;
    report_.fields = {{"chip", chip.name},
                      {"model", job_.model.name},
                      {"task", std::string(name_of(workload_.kind()))},
                      {"dtype", std::string(name_of(job_.numerics(job_.model, chip).matmul_dtype))},
                      {"chips", deployment_.chips()},
                      {"tensor_parallel", plan.tensor},
                      {"pipeline_parallel", plan.pipeline},
                      {"expert_parallel", plan.expert},
                      {"context_parallel", plan.context},
                      {"data_parallel", plan.data},
                      count_field("batch", whole_.batch),
                      {study::perf_unit(job_) == "tokens/s" ? "tokens_per_s" : "samples_per_s", whole_.perf},

                      count_field("memory_bytes", whole_.memory.total().value),
                      count_field("weight_bytes", whole_.memory.weights.value),
                      count_field("far_memory_bytes", whole_.memory.far.value),
                      {"mean_power_w", whole_.mean_power.value},
                      {"peak_power_w", whole_.peak_power.value},
                      {"tdp_w", last_.device->silicon.machine.tdp.value},
                      {"peak_over_rating", whole_.peak_power > last_.device->silicon.machine.tdp}};
    add_software();
    if (!job_.formats.empty()) add({{"format", job_.formats[0].name}});
    add(latency_fields(job_, whole_.ttft, whole_.tpot, whole_.latency));
    if (whole_.training) {
      add_training(*whole_.training);
    } else {
      add_traffic();
    }
    for (const system::Pool& pool : deployment_.pools) add_pool(pool);
    add({{"time_us", time_.value * 1e6}, {"engine", std::string(reruns_ != nullptr ? "detailed" : "fast")}});
    if (reruns_ != nullptr)
      report_.notes.emplace_back(
          "The operators' times are the detailed engine's. The throughput, the latencies and any rate of "
          "arrivals are scaled as their sum is. "
          "The plan, schedules, bounds and power are the fast engine's.");
    const hardware::Trust trust = study::trust_in(last_);
    add(trust_fields(trust));
    report_.notes.push_back(trust_note(trust, workload_.kind() == workload::TaskKind::Serve
                                                  ? "this kind of serving"
                                                  : "whole models on this task"));

    report_.text = paragraph(fmt::format("{} {}", chip.name,
                                         describe(job_, job_.numerics(job_.model, chip).matmul_dtype))) +
                   "\n" + summary_.fitted() + "\n" + launches_ + operators_.fitted();
    return std::move(report_);
  }

 private:
  void add(const Row& fields) { std::ranges::copy(fields, std::back_inserter(report_.fields)); }

  void add_software() {
    const double quality = last_.device->runner.kernel_quality();
    add({{"software", job_.software->name},
         {"software_share", quality * job_.software->maturity.value_or(1)}});
    if (job_.software->name == workload::ideal_software)
      report_.notes.emplace_back(
          "Every kernel gets its best schedule and perfect code, and the host takes no time. Real software "
          "is slower.");
    if (job_.software->name == workload::default_software)
      report_.add_general_note(
          "The default software, 'mature', stands for the best serving engines and libraries on any chip. "
          "--software names a real one.");
    if (quality < 1)
      report_.notes.push_back(fmt::format("This chip's kernels run at {} of mature software's speed, {}.",
                                          percent(quality),
                                          last_.device->description.chip.commercial.maturity.share
                                              ? "as its 'maturity.share' says"
                                              : "as fitted to its measurements ('maturity.shipped')"));
  }

  void add_latency(const std::string& name, const system::Latency& latency) {
    summary_.add({name, latency.tail == latency.mean
                            ? to_string(latency.mean)
                            : fmt::format("{} on average, and {} at p{:g}", to_string(latency.mean),
                                          to_string(latency.tail), 100 * workload_.slo.quantile())});
  }

  std::string throughput() const {
    const auto chips = static_cast<double>(deployment_.chips());
    return fmt::format("{} {}/s{}", readable(whole_.perf), priced_unit_of({&job_, 1}),
                       chips > 1 ? fmt::format(" ({} per chip)", readable(whole_.perf / chips)) : "");
  }

  void add_traffic() {
    const std::string batch =
        whole_.batch == std::round(whole_.batch) ? with_commas(whole_.batch) : readable(whole_.batch);
    std::string load = "a batch of " + batch;
    if (workload_.kind() == workload::TaskKind::Serve && !whole_.is_closed_loop)
      load =
          fmt::format("{} requests/s and about {} in progress", readable(whole_.requests_per_second), batch);
    summary_.add({"throughput", fmt::format("{}, with {}", throughput(), load)});
    if (workload_.kind() == workload::TaskKind::Infer) return add_latency("latency", whole_.latency);
    add({{"requests_per_s", whole_.requests_per_second}, {"simulated_requests", whole_.simulated}});
    if (whole_.simulated > 0) add_replay();
    add_latency("first token (TTFT)", whole_.ttft);
    if (whole_.tpot.mean.value > 0) {
      add_latency("later tokens (TPOT)", whole_.tpot);
      summary_.add({"per user", readable(1 / whole_.tpot.mean.value) + " tokens/s"});
    }
    summary_.add({"method", whole_.simulated > 0
                                ? fmt::format("a replay of {} requests through the scheduler",
                                              with_commas(whole_.simulated))
                            : whole_.is_closed_loop ? "the steady state of a closed loop"
                                                    : "the steady state of Poisson arrivals"});
    if (whole_.strain(workload_.slo) > 1)
      report_.notes.emplace_back("With the detailed engine's times, this plan misses a target.");
    add_token_costs();
    if (const std::optional<std::int64_t> clients = workload_.serving().concurrency;
        clients && *clients > whole_.batch + 0.5 && deployment_.pools.size() == 1)
      report_.notes.push_back(
          fmt::format("Only {} of the {} requests run at once, on average. The others wait for room.", batch,
                      with_commas(*clients)));
  }

  void add_replay() {
    const double cached = deployment_.pools.front().outcome.cached_share;
    add({{"ttft_median_ms", whole_.median_ttft.value * 1e3},
         {"preemptions_per_request", whole_.preemptions},
         {"cached_prompt_share", cached}});
    if (cached > 0)
      summary_.add({"prefix cache", fmt::format("has {} of the prompts' tokens", percent(cached))});
    if (whole_.preemptions > 0)
      summary_.add({"preemptions",
                    fmt::format("{} for each request, as the KV cache fills", readable(whole_.preemptions))});
  }

  /// What a pool's chips cost for this long, in the default datacenter.
  static Dollars cost_of(const system::Pool& pool, Seconds time) {
    const study::Datacenter datacenter = study::make_datacenter();
    const study::ChipCost chip_cost(pool.device->description, pool.device->silicon);
    study::Usage usage = study::usual_usage(chip_cost, datacenter);
    usage.working_power = pool.outcome.mean_power;
    return study::cost_of_work(study::cost_to_own(chip_cost, datacenter, usage), datacenter, time) *
           pool.outcome.plan.chips();
  }

  void add_token_costs() {
    const auto [prompt, output] = workload::mean_lengths(job_);
    Dollars of_inputs;
    Dollars of_outputs;
    for (const system::Pool& pool : deployment_.pools) {
      const Dollars million_requests = cost_of(pool, Seconds{1e6 * output / whole_.perf});
      const double share = pool.outcome.details().prefill_share;
      of_inputs += million_requests * share / prompt;
      of_outputs += million_requests * (1 - share) / output;
    }
    add({{"usd_per_million_input_tokens", of_inputs.value},
         {"usd_per_million_output_tokens", of_outputs.value}});
    summary_.add({"cost", fmt::format("${} per million output tokens, prefill included",
                                      readable(of_outputs.value + of_inputs.value * prompt / output))});
    summary_.add(
        {"priced apart", fmt::format("${} per million input tokens, and ${} per million output tokens",
                                     readable(of_inputs.value), readable(of_outputs.value))});
    report_.add_general_note(fmt::format(
        "Costs are the chips' TCO in the datacenter '{}'. Priced apart, input and output tokens share it "
        "by the time that prefill and decode take.",
        study::default_datacenter));
    report_.add_general_note(cost_note());
  }

  void add_training(const workload::Training& chosen) {
    add(training_fields(whole_, chosen));
    summary_.add({"step", fmt::format("{} for a batch of {}, in micro-batches of {}", to_string(whole_.time),
                                      with_commas(whole_.batch), chosen.micro_batch.value_or(1))});
    summary_.add({"throughput", fmt::format("{}, at {:.0f}% of peak FLOP/s (MFU)", throughput(),
                                            100 * whole_.utilisation)});
    for (const std::vector<std::string>& line : training_lines(whole_, chosen)) summary_.add(line);
    if (chosen.tokens) add_whole_run(Seconds{*chosen.tokens / whole_.perf});
  }

  void add_whole_run(Seconds steps) {
    const study::Datacenter datacenter = study::make_datacenter();
    const auto chips = static_cast<double>(deployment_.chips());
    const study::Goodput goodput = study::goodput_of(datacenter.failures, chips, whole_.checkpoint);
    const auto [worst, best] = study::goodput_range(datacenter, chips, whole_.checkpoint);
    const Seconds run = steps / goodput.share;
    const Dollars cost = cost_of(last_, run);
    add({{"run_days", run / one_day},
         {"run_days_low", steps / best / one_day},
         {"run_days_high", steps / worst / one_day},
         {"goodput", goodput.share},
         {"run_usd", cost.value}});
    summary_.add({"whole run",
                  fmt::format("{} days, which take ${} of the chips' TCO in the datacenter '{}'",
                              readable(run / one_day), with_commas(cost.value), study::default_datacenter)});
    summary_.add(
        {"goodput",
         fmt::format("{:.1f}%, with a failure every {:.3g} hours and a checkpoint of {} every {:.3g} minutes",
                     100 * goodput.share, goodput.between_failures / one_hour, to_string(whole_.checkpoint),
                     goodput.between_checkpoints.value / 60)});
    report_.notes.push_back(
        fmt::format("Over the ranges of the datacenter's 'failures', the run takes {} to {} days.",
                    readable(steps / best / one_day), readable(steps / worst / one_day)));
    report_.add_general_note(cost_note());
  }

  static std::string policy_of(const system::Pool& pool) {
    const system::Outcome& outcome = pool.outcome;
    if (outcome.chunk_tokens == 0 || pool.role == system::Role::Decode) return "";
    return fmt::format(", with prefill in chunks of {} tokens{}", with_commas(outcome.chunk_tokens),
                       outcome.hold_prompts > 0
                           ? fmt::format(", holding prompts for up to {} iterations", outcome.hold_prompts)
                           : "");
  }

  void add_pool(const system::Pool& pool) {
    const auto& [description, silicon, runner] = *pool.device;
    const system::Outcome& outcome = pool.outcome;
    const system::MemoryUse& memory = outcome.memory;
    const bool is_apart = pool.role != system::Role::Both;
    summary_.add(
        {is_apart ? fmt::format("{} pool", name_of(pool.role)) : "plan",
         describe(outcome.plan) + (is_apart ? " of " + description.chip.name : "") + policy_of(pool)});
    summary_.add(
        {"memory",
         fmt::format("{} of {} on each chip{} (weights {})", to_string(memory.total()),
                     to_string(silicon.machine.chip.memory.dram().size),
                     memory.far.value > 0 ? fmt::format(", and {} in far memory", to_string(memory.far)) : "",
                     to_string(memory.weights))});
    summary_.add(
        {"power", fmt::format("{} W per chip on average, of a TDP of {} W",
                              readable(outcome.mean_power.value), readable(silicon.machine.tdp.value))});
    report_.lists[1].rows.push_back({{"role", std::string(name_of(pool.role))},
                                     {"chip", description.chip.name},
                                     {"chips", outcome.plan.chips()},
                                     {"plan", describe(outcome.plan)},
                                     count_field("memory_bytes", memory.total().value),
                                     {"mean_power_w", outcome.mean_power.value},
                                     {"peak_power_w", outcome.peak_power.value}});
    if (workload_.kind() == workload::TaskKind::Serve)
      std::ranges::copy(Row{{"chunk_tokens", outcome.chunk_tokens}, {"hold_prompts", outcome.hold_prompts}},
                        std::back_inserter(report_.lists[1].rows.back()));
    if (const std::string launch = outcome.details ? outcome.details().launch : ""; !launch.empty()) {
      report_.lists[1].rows.back().push_back({"launch", launch});
      launches_ += fmt::format("Start {}{} with:\n  {}\n\n",
                               outcome.plan.data > 1
                                   ? fmt::format("each of the {} replicas", with_commas(outcome.plan.data))
                                   : "the server",
                               is_apart ? fmt::format(" of the {} pool", name_of(pool.role)) : "", launch);
    }
    add_operators(outcome.explain(), pool.device->runner);
    std::ranges::copy(description.assumptions, std::back_inserter(report_.notes));
    std::ranges::copy(architecture_notes(description), std::back_inserter(report_.notes));
    std::ranges::copy(idle_settings(job_, description.chip), std::back_inserter(report_.notes));
    add_chip_notes(silicon, job_.matmul_type(), report_.notes);
  }

  double compute_cycles(const engine::KernelSequence& plan, const system::GraphRunner& runner) const {
    if (reruns_ != nullptr) return reruns_->at(&plan).compute_cycles;
    double cycles = 0;
    for (const engine::ScheduledKernel& mapped : plan) cycles += runner.compute_cycles(mapped);
    return cycles;
  }

  void add_operators(const std::vector<system::OperatorRun>& runs, const system::GraphRunner& runner) {
    Seconds total;
    double macs = 0;
    double on_matrix_units = 0;
    for (const system::OperatorRun& run : runs) total += run.time;
    time_ += total;
    for (const auto& [timed, calls, time] : runs) {
      const std::string bottleneck(name_of(timed.each.bottlenecks.largest()));
      const engine::ScheduledKernel* own = timed.plan == nullptr ? nullptr : &timed.plan->back();
      const double cycles = own == nullptr ? 0 : compute_cycles(*timed.plan, runner);
      macs += timed.activity.macs * calls;
      for (const double each : timed.activity.matrix_macs.values) on_matrix_units += each * calls;
      report_.lists[0].rows.push_back(
          {{"name", timed.op.name},
           {"kernel", std::string(timed.op.kernel_name())},
           count_field("calls", calls),
           {"time_us", time.value * 1e6},
           count_field("compute_cycles", cycles * calls),
           count_field("macs", (timed.activity.macs > 0 ? timed.activity.macs : timed.op.macs) * calls),
           count_field("dram_bytes", timed.activity.dram.value * calls),
           {"bound", bottleneck},
           own == nullptr ? Field{"schedule", Row{}} : schedule_field(*own)});
      std::string how =
          own == nullptr ? ""
                         : engine::print_schedule(own->executable->program().signature, own->mapping.symbols);
      if (const auto& call = timed.op.collective)
        how = fmt::format("{} among {} chips", to_string(call->bytes), call->ranks);
      operators_.add({timed.op.name, readable(time.value / calls * 1e6) + " us",
                      fmt::format("{:.1f}%", 100 * (time / total)), bottleneck, how});
    }
    if (const hardware::Architecture& chip = runner.machine().chip;
        chip.compute.core.matrix.count > 0 && on_matrix_units < macs / 2)
      report_.notes.push_back(fmt::format(
          "The matrix units of {} cannot multiply {}, so its vector lanes do; --dtype chooses another type.",
          chip.name, name_of(job_.matmul_type())));
  }

  const system::Reruns* reruns_;
  const workload::Job& job_;
  const workload::Workload& workload_;
  const system::Deployment& deployment_;
  const system::Pool& last_;
  const system::Outcome& whole_;
  Seconds time_;
  std::string launches_;
  Report report_{.kind = "run", .lists = {{"operators"}, {"pools"}}, .csv_lists = 1};
  TextTable summary_ = TextTable({"", ""});
  TextTable operators_{{"operator", ">each call", ">share", "limited by", "schedule"}};
};

}  // namespace

Report run_report(const study::WorkloadRun& run) {
  return RunWriter(run.job, run.deployment, run.reruns ? &*run.reruns : nullptr).write();
}

}  // namespace tcosim::app
