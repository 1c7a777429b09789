#include "tcosim/workload/job/job.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/workload/import/any_model.hpp"
#include "tcosim/workload/job/training_job.hpp"
#include "tcosim/workload/traces/trace.hpp"

namespace tcosim::workload {
namespace {

constexpr std::int64_t usual_sample = 512;
constexpr std::int64_t usual_training_sample = 2048;

/// DeepSeek-V3's report has 85% to 90% for the token that its prediction layer is trained on.
constexpr double own_first_acceptance = 0.85;

class JobLoader {
 public:
  JobLoader(const Settings& settings, const Location& where, TraceCache& traces)
      : given_(settings), traces_(traces) {
    Settings own;
    std::ranges::copy_if(given_, std::back_inserter(own),
                         [&](const Setting& setting) { return is_key(setting); });
    // The task decides which members the other keys have.
    if (const Setting* task = find_setting(own, "task")) workload_keys(workload_).assign({*task});
    keys_ = workload_keys(workload_);
    keys_.assign(own);
    keys_.check_required(own, where);
  }

  Job load() {
    read_model();
    check_task();
    check_plan(workload_.pins, "");
    read_routing();
    read_formats();
    read_software();
    if (workload_.kind() == TaskKind::Serve) {
      read_serving();
    } else {
      choose_sequence();
    }
    if (workload_.kind() == TaskKind::Train) read_training();
    if (!assumed_.empty()) note(fmt::format("Assumed: {}.", fmt::join(assumed_, ", ")));
    return std::move(job_);
  }

 private:
  bool is_key(const Setting& setting) const {
    return std::ranges::count(keys_.all(), lower_case(setting.path), &Key::path) > 0;
  }
  /// The model's own axes and inputs may have the names of keys.
  bool is_axis(std::string_view name) const { return std::ranges::count(axes_, name) > 0; }
  Serving& serving() { return std::get<Serving>(workload_.task); }
  const Setting* given(std::string_view key) const { return find_setting(given_, key); }
  void note(std::string text) { job_.assumptions.push_back(std::move(text)); }
  void assume(std::string_view key, std::int64_t value) {
    if (given(key) == nullptr) assumed_.push_back(fmt::format("{} = {}", key, value));
  }
  [[noreturn]] void refuse(std::string_view key, const std::string& cause, std::string_view help = {}) const {
    throw InputError((given(key) != nullptr ? given(key) : given("model"))->where, cause, help);
  }
  void refuse_together(std::string_view one, std::string_view other) const {
    if (given(one) != nullptr && given(other) != nullptr)
      refuse(other, fmt::format("'{}' and '{}' cannot both be given", one, other), "keep one");
  }

  void read_model() {
    Settings offered = given_;
    std::erase_if(offered, [](const Setting& setting) { return setting.path == "batch"; });
    Axes axes(offered);
    job_.model = load_model(
        workload_.model, axes,
        {workload_.family, workload_.media,
         given("task") == nullptr ? std::nullopt : std::optional(workload_.kind() == TaskKind::Serve),
         workload_.kind() == TaskKind::Train});
    axes_ = axes.asked();
    check_media();
    for (const Setting& setting : given_) {
      if (setting.path == "sequence" && !is_axis(setting.path) && !job_.model.transformer)
        refuse("sequence", fmt::format("{} has no axis 'sequence'", job_.model.name),
               suggest("sequence", axes.asked()));
      if (!is_axis(setting.path)) keys_.find(setting);
    }
    if (workload_.name.empty()) workload_.name = job_.model.name;
    job_.assumptions = job_.model.assumptions;
  }

  void check_media() const {
    const Transformer* shape = job_.model.transformer.get();
    const bool denoises = shape != nullptr && shape->denoiser;
    const bool sees = shape != nullptr && shape->tower;
    const auto require = [&](const char* key, bool holds, std::string_view needed) {
      if (!holds && given(key) != nullptr && !is_axis(key))
        refuse(key, fmt::format("'{}' needs {}", key, needed));
    };
    require("images", sees || workload_.media.images == 0, "a language model with a vision tower");
    for (const char* key : {"image_width", "image_height"})
      require(key, sees || denoises, "'images', or a diffusion model");
    require("frames", denoises && shape->denoiser->makes_clips, "a diffusion model of video");
    for (const char* key : {"denoising_steps", "passes_per_step", "text_tokens"})
      require(key, denoises, "a diffusion model");
  }

  /// The tokens that a request's images add to its prompt.
  std::int64_t image_tokens() const {
    const Transformer& shape = *job_.model.transformer;
    const std::int64_t tokens = shape.tower ? shape.images * shape.tower->projected_tokens() : 0;
    if (tokens > context_limit / 2)
      refuse("images", fmt::format("these images make {} tokens, over the limit of {}", with_commas(tokens),
                                   with_commas(context_limit / 2.0)));
    return tokens;
  }

  void check_task() {
    const bool decodes = job_.model.transformer && job_.model.transformer->generates();
    if (given("task") == nullptr && !decodes) {
      workload_.task = Inference{};
      keys_ = workload_keys(workload_);
    }
    if (workload_.kind() == TaskKind::Serve && !decodes)
      refuse("task",
             fmt::format("{} is no decoder with an LM head, so it cannot be served token by token",
                         job_.model.name),
             "use the task 'infer'");
    for (const Setting& setting : given_)
      if (const std::string_view task =
              is_key(setting) && !is_axis(setting.path) ? keys_.find(setting).scope : "";
          !task.empty() && task != name_of(workload_.kind()))
        throw InputError(setting.key_where, fmt::format("'{}' is a key of the task '{}', but this is '{}'",
                                                        setting.path, task, name_of(workload_.kind())));
    if (workload_.kind() == TaskKind::Serve && given("sequence") != nullptr)
      refuse("sequence", "serving has no 'sequence'", "give 'prompt_tokens' and 'output_tokens'");
  }

  /// `prefix` starts the names of the pins' keys.
  void check_plan(const PlanPins& pins, const std::string& prefix) const {
    const Transformer* shape = job_.model.transformer.get();
    const std::int64_t tensor = pins.tensor.value_or(1);
    const std::int64_t expert = pins.expert.value_or(1);
    if (expert > std::max<std::int64_t>(experts(), 1))
      refuse(prefix + "expert_parallel",
             fmt::format("{} has fewer than {} experts", job_.model.name, expert));
    if (shape != nullptr && pins.pipeline.value_or(1) > shape->layers())
      refuse(prefix + "pipeline_parallel",
             fmt::format("{} has only {} layers to split", job_.model.name, shape->layers()));
    if (pins.context > 1 && (shape == nullptr || !shape->splits_sequences()))
      refuse(prefix + "context_parallel",
             fmt::format("context parallelism is not modelled for {}", job_.model.name),
             "it needs a transformer of text with no linear attention and no cross-attention");
    if (tensor % expert != 0 && expert % tensor != 0)
      refuse(
          prefix + "expert_parallel",
          fmt::format("one of '{0}expert_parallel' and '{0}tensor_parallel' must divide the other", prefix));
    if (expert > workload_.max_expert_parallel.value_or(expert))
      refuse("max_expert_parallel", fmt::format("'{}expert_parallel' is {}", prefix, expert));
    if (const std::int64_t chips = pins.chips.value_or(pins.min_chips());
        chips > workload_.max_chips.value_or(chips))
      refuse("max_chips", fmt::format("the pins take {} chips", with_commas(chips)));
    if (pins.chips && *pins.chips % pins.min_chips() != 0)
      refuse(prefix + "chips",
             fmt::format("this plan takes a multiple of {} chips, not {}", pins.min_chips(), *pins.chips),
             *pins.chips < pins.min_chips() ? fmt::format("the nearest that divides is {}", pins.min_chips())
                                            : fmt::format("the nearest that divide are {} and {}",
                                                          *pins.chips / pins.min_chips() * pins.min_chips(),
                                                          round_up(*pins.chips, pins.min_chips())));
  }

  std::int64_t experts() const { return job_.model.transformer ? job_.model.transformer->experts() : 0; }

  void read_routing() {
    const bool trains = workload_.kind() == TaskKind::Train;
    for (const char* key : {"expert_skew", "redundant_experts"})
      if (trains && given(key) != nullptr)
        refuse(key, "training balances its experts", fmt::format("leave '{}' out", key));
    for (const char* key : {"expert_skew", "redundant_experts", "hold_prompts", "two_batch_overlap"})
      if (experts() == 0 && given(key) != nullptr)
        note(fmt::format("{} has no experts, so '{}' has no effect.", job_.model.name, key));
    job_.states_routing = given("expert_skew") != nullptr || given("experts_in_use") != nullptr ||
                          given("redundant_experts") != nullptr;
    if (given("expert_skew") != nullptr) return;
    if (trains || given("experts_in_use") != nullptr) {
      workload_.routing.skew = 0;
    } else if (experts() > 0) {
      assumed_.push_back(fmt::format("expert_skew = {} (some experts get more tokens than others; 0 is even)",
                                     workload_.routing.skew));
    }
  }

  std::optional<ElementType> element_type(std::string_view key) const {
    if (given(key) == nullptr) return std::nullopt;
    return parse_enum<ElementType>(*given(key));
  }

  NumberFormat number_format(const Setting& setting) const {
    // A block format stands for its codes' type, with weights in that format.
    const WeightFormat& format = find_weight_format(setting);
    if (!format.element)
      refuse(setting.path, fmt::format("nothing multiplies {} as it is", format.name),
             "give it as 'weights', which are decoded");
    const ElementType type = *format.element;
    if (workload_.kind() == TaskKind::Train) return for_training(format, setting.path);
    const bool requantises =
        bits_of(type) <= 8 && (job_.model.matmul_dtype != type || format.block_weights > 2);
    return {std::string(format.name), type, requantises ? std::optional(format) : std::nullopt};
  }

  NumberFormat for_training(const WeightFormat& format, std::string_view key) const {
    const ElementType type = format.element.value_or(ElementType::Int8);
    if (is_integer(type) || (bits_of(type) < 8 && !format.scale_block()))
      refuse(key, fmt::format("training in {} is not modelled", format.name),
             "give a 'dtype' of fp8 or a wider float, or a block format such as mxfp8 or nvfp4");
    return {std::string(format.name), type, format};
  }

  void read_format_list(Setting list) {
    refuse_together("dtype", "formats");
    refuse_together("weights", "formats");
    for (const std::string& word : split(replace_all(list.text, ",", " "), ' ')) {
      list.text = word;
      if (word.empty()) continue;
      NumberFormat format = number_format(list);
      if (std::ranges::count(job_.formats, format.name, &NumberFormat::name) == 0)
        job_.formats.push_back(std::move(format));
    }
    if (job_.formats.empty()) refuse("formats", "'formats' is empty", "list some, as in [fp8, nvfp4]");
    job_.dtype = job_.formats[0].dtype;
    job_.weights = job_.formats[0].weights;
  }

  void read_formats() {
    job_.kv_dtype = element_type("kv_dtype");
    if (const Setting* formats = given("formats")) read_format_list(*formats);
    if (const Setting* dtype = given("dtype")) {
      const NumberFormat format = number_format(*dtype);
      job_.dtype = format.dtype;
      job_.weights = format.weights;
    }
    if (const Setting* weights = given("weights")) job_.weights = find_weight_format(*weights);
    if (workload_.kind() == TaskKind::Train) {
      if (given("weights") != nullptr)
        refuse("weights", "training keeps its weights in the type of its arithmetic", "give only 'dtype'");
      if (!job_.dtype) job_.weights = for_training(plain_format(job_.matmul_type()), "dtype").weights;
    }
    if (job_.weights.has_value() && job_.weights->bits < 16 && job_.model.transformer)
      note("Embeddings, the output head, routers and norms are not quantised.");
  }

  void read_software() {
    Reference& software = workload_.software;
    // Another simulator's layers are timed as it would time them.
    if (software.name.empty())
      software.name = job_.model.times_layers_in_isolation ? ideal_software : default_software;
    // Caches of kernels know routines by their address, so all jobs share the default ones.
    static const auto usual =
        std::make_shared<const engine::Software>(engine::load_software({std::string(default_software)}));
    job_.software = software.name == default_software
                        ? usual
                        : std::make_shared<const engine::Software>(engine::load_software(software));
  }

  std::optional<hardware::ChipDescription> pool_chip(const Reference& chip) const {
    if (chip.name.empty() || lower_case(chip.name) == own_design) return std::nullopt;
    return hardware::load_chip(chip);
  }

  void take_own_draft() {
    if (job_.model.transformer->prediction_layers == 0)
      refuse("draft.model", fmt::format("{} has no multi-token prediction layers", job_.model.name),
             "name a small model to draft with");
    job_.draft = job_.model;
    job_.draft->transformer = std::make_shared<Transformer>(job_.model.transformer->prediction_module());
    Serving::Draft& draft = serving().draft;
    if (given("draft.tokens") == nullptr) draft.tokens = 1;
    if (given("draft.acceptance") == nullptr && draft.tokens == 1) draft.acceptance = own_first_acceptance;
  }

  void read_draft() {
    if (workload_.serving().draft.model.name.empty()) {
      for (const char* key : {"draft.tokens", "draft.acceptance"})
        if (given(key) != nullptr) refuse(key, fmt::format("'{}' needs a 'draft.model'", key));
      return;
    }
    if (lower_case(workload_.serving().draft.model.name) == own_draft) {
      take_own_draft();
    } else {
      Axes none;
      job_.draft = load_model(workload_.serving().draft.model, none, {.serves = true});
      if (!job_.draft->transformer || !job_.draft->transformer->generates())
        refuse("draft.model", fmt::format("{} is no decoder with an LM head", job_.draft->name));
      std::ranges::copy(job_.draft->assumptions, std::back_inserter(job_.assumptions));
    }
    assume("draft.tokens", workload_.serving().draft.tokens);
    if (given("draft.acceptance") == nullptr)
      assumed_.push_back(fmt::format("draft.acceptance = {}", workload_.serving().draft.acceptance));
  }

  void load_trace(const Setting& file) {
    refuse_together("trace", "prompt_tokens");
    refuse_together("trace", "output_tokens");
    refuse_together("trace", "length_spread");
    refuse_together("trace_time_column", "trace_gap_column");
    const TraceFile& trace = traces_.read(file.folder / file.text, workload_.serving().trace_format);
    job_.trace = trace.requests;
    std::ranges::copy(trace.notes, std::back_inserter(job_.assumptions));
    if (workload_.serving().rate && job_.trace.back().arrival.value == 0)
      refuse("rate", "this trace has no times to speed up");
    if (job_.trace.blocks() != nullptr && given("shared_prefix_tokens") != nullptr)
      refuse("shared_prefix_tokens", "this trace already says which prefixes its prompts share");
    if (!serving().rate && !serving().concurrency) serving().concurrency = trace.concurrency;
    if (const std::optional<std::int64_t> clients = serving().concurrency)
      note(fmt::format(
          "The trace's requests are sent in their order by {} clients, each when its last has ended.",
          with_commas(*clients)));
  }

  void read_serving() {
    refuse_together("slo.tpot", "slo.tokens_per_s");
    if (const std::optional<double> speed = std::exchange(workload_.slo.tokens_per_s, std::nullopt))
      workload_.slo.tpot = Seconds{1 / *speed};
    refuse_together("batch", "concurrency");
    refuse_together("trace", "batch");
    refuse_together("trace", "waves");
    for (const char* load : {"batch", "concurrency", "rate", "trace"})
      refuse_together(load, "max_concurrency");
    const bool is_closed = serving().arrivals == ArrivalKind::Closed;
    for (const char* other : is_closed ? std::array{"rate", "trace"} : std::array{"batch", "concurrency"})
      refuse_together(other, "arrivals");
    for (const char* loop : {"batch", "concurrency", "waves"}) refuse_together("rate", loop);
    std::int64_t longest = workload_.serving().prompt_tokens + workload_.output_tokens;
    if (const Setting* trace = given("trace")) {
      load_trace(*trace);
      longest = job_.trace.longest().prompt_tokens + job_.trace.longest().output_tokens;
    } else {
      for (const Setting& setting : given_)
        if (is_key(setting) && lower_case(setting.path).starts_with("trace_"))
          throw InputError(setting.key_where, fmt::format("'{}' needs a 'trace'", setting.path));
      assume("prompt_tokens", workload_.serving().prompt_tokens);
      assume("output_tokens", workload_.output_tokens);
      serving().prompt_tokens += image_tokens();
      longest += image_tokens();
      if (serving().shared_prefix_tokens > serving().prompt_tokens)
        refuse("shared_prefix_tokens",
               fmt::format("the prompts have only {} tokens", with_commas(serving().prompt_tokens)),
               "'prompt_tokens' includes the shared prefix");
    }
    note_length(longest);
    if (given("requests") != nullptr && serving().concurrency) serving().simulate = true;
    read_draft();
    read_pools();
  }

  void read_pools() {
    check_plan(serving().prefill_pins, "prefill.");
    if (given("pools.prefill") == nullptr || lower_case(serving().prefill_chip.name) == any_pools) {
      serving().prefill_chip = {};
      serving().searches_pools = !workload_.is_disaggregated() && !workload_.pins.chips &&
                                 !workload_.pinned_load() && mean_lengths(job_).output_tokens > 1;
    }
    if (lower_case(serving().prefill_chip.name) == no_pool) {
      serving().prefill_chip = {};
      if (workload_.is_disaggregated())
        refuse("pools.prefill",
               "with no prefill pool, there can be no 'pools.decode' and no 'prefill.' pins");
    }
    if (workload_.is_disaggregated() && mean_lengths(job_).output_tokens == 1)
      refuse("output_tokens", "answers of one token leave a decode pool nothing to do",
             "serve them from one pool");
    job_.prefill_chip = pool_chip(workload_.serving().prefill_chip);
    job_.decode_chip = pool_chip(workload_.serving().decode_chip);
    if (job_.prefill_chip && job_.decode_chip)
      refuse("pools.decode", "neither pool has the design that is being evaluated",
             "make one of them 'design'");
  }

  void note_length(std::int64_t tokens) {
    if (const std::optional<std::int64_t> most = job_.model.transformer->longest_context;
        most && tokens > *most)
      note(fmt::format("Sequences reach {} tokens, and are run whole, but {} is made for {}.",
                       with_commas(tokens), job_.model.name, with_commas(*most)));
  }

  void choose_sequence() {
    const bool trains = workload_.kind() == TaskKind::Train;
    if (job_.model.times_layers_in_isolation && !workload_.batch && !trains)
      assume("batch", workload_.batch.emplace(1));
    const Transformer* shape = job_.model.transformer.get();
    if (shape == nullptr) return;
    if (shape->image) {
      if (workload_.sequence)
        refuse("sequence",
               fmt::format("the tokens of {} follow from the size of its images", job_.model.name));
      workload_.sequence = shape->image->tokens();
      return;
    }
    if (!workload_.sequence)
      assume("sequence",
             workload_.sequence.emplace(std::min(trains ? usual_training_sample : usual_sample,
                                                 shape->longest_context.value_or(context_limit))));
    workload_.sequence = job_.sequence() + image_tokens();
    if (!shape->is_decoder() && shape->decoder.layers > 0) assume("output_tokens", workload_.output_tokens);
    note_length(job_.sequence());
  }

  void check_pipeline(const Training& training) const {
    const std::int64_t stages = workload_.pins.pipeline.value_or(1);
    if (const std::int64_t most = most_pipeline_chunks(job_);
        job_.model.transformer && stages * training.interleave.value_or(1) > most)
      refuse("interleave",
             fmt::format("{} has only {} layers to split, with the embedding and the head, and not {}",
                         job_.model.name, most, stages * training.interleave.value_or(1)),
             fmt::format("the nearest that divides is {}", most / stages));
    if (training.schedule != PipelineSchedule::DualPipe) return;
    if (training.interleave > 1)
      refuse("interleave", "DualPipe does not interleave", "leave 'interleave' out");
    for (const auto& [key, count] :
         {std::pair{"pipeline_parallel", workload_.pins.pipeline}, {"chips", workload_.pins.chips}})
      if (count && *count % 2 != 0)
        refuse(key, fmt::format("DualPipe needs an even number of stages, which {} does not give", *count),
               fmt::format("the nearest that is even is {}", *count + 1));
  }

  void read_training() {
    auto& training = std::get<Training>(workload_.task);
    const PlanPins& pins = workload_.pins;
    check_pipeline(training);
    if (const Transformer* shape = job_.model.transformer.get();
        shape != nullptr && !shape->heads_divide_by(pins.tensor.value_or(1))) {
      std::int64_t fewer = pins.tensor.value_or(1);
      while (!shape->heads_divide_by(fewer)) --fewer;
      refuse("tensor_parallel",
             fmt::format("the heads of {} do not divide among {} chips", job_.model.name,
                         pins.tensor.value_or(1)),
             fmt::format("the nearest below that does is {}", fewer));
    }
    if (const std::int64_t ranks = pins.context.value_or(1); job_.sequence() % ranks != 0)
      refuse("context_parallel",
             fmt::format("{} does not divide a sequence of {} tokens", ranks, with_commas(job_.sequence())),
             nearest_divisors(job_.sequence(), ranks));
    if (training.tensor_overlap == Choice::On && !training.sequence_parallel)
      refuse("tensor_overlap", "tensor-parallel collectives overlap only with 'sequence_parallel'");

    if (!pins.chips)
      note(
          "With no 'chips', training takes the smallest plan that is efficient, which hardly needs the "
          "network. Pin 'chips', or give a study a 'demand', for a run of a real size.");
    training.states_batch = workload_.batch.has_value();
    training.divides_batch = training.states_batch && training.micro_batch;
    if (!workload_.batch) assume("batch", workload_.batch.emplace(usual_training_batch(job_, pins.chips)));
  }

  const Settings& given_;
  TraceCache& traces_;
  Job job_;
  Workload& workload_ = job_.workload;
  Keys keys_ = workload_keys(workload_);
  std::vector<std::string> assumed_;
  std::vector<std::string> axes_;
};

/// The type in which a checkpoint's unquantised operators run. Servers cast fp16 to bf16 where that is
/// faster. They cast bf16 to fp16, which has less range, only on chips without bf16.
ElementType served_type(const Model& model, const hardware::MatrixUnits& units) {
  using enum ElementType;
  if (!model.transformer) return model.dtype;
  if (model.dtype == Fp16 && units.supports(Bf16) && units.rate[Bf16] > units.rate[Fp16]) return Bf16;
  return model.dtype == Bf16 && !units.supports(Bf16) && units.supports(Fp16) ? Fp16 : model.dtype;
}

}  // namespace

Job Job::in_format(const NumberFormat& format) const {
  Job job = *this;
  job.dtype = format.dtype;
  job.weights = format.weights;
  job.formats = {format};
  return job;
}

Numerics Job::numerics(const Model& of, const hardware::Architecture& chip) const {
  const hardware::MatrixUnits& units = chip.compute.core.matrix;
  const ElementType served = served_type(of, units);
  Numerics numerics{.matmul_dtype = dtype.value_or(of.matmul_dtype.value_or(served)),
                    .weights = weights,
                    .pads_weights = workload.padded_weights,
                    .follows_checkpoint = !dtype && !weights};
  // Outside its weight matmuls, a transformer keeps its own type, unless the chip has only the narrow one.
  const bool has_floats = units.supports(ElementType::Bf16) || units.supports(ElementType::Fp16);
  const bool stays_unquantised =
      of.transformer && bits_of(numerics.matmul_dtype) <= 8 && (has_floats || !dtype);
  numerics.activations = stays_unquantised ? served : numerics.matmul_dtype;
  // Nobody trains on weights that must be decoded first.
  if (workload.kind() == TaskKind::Train && stays_unquantised &&
      !multiplies_as_it_is(weights.value_or(plain_format(numerics.matmul_dtype)), chip.compute.core)) {
    numerics.matmul_dtype = served;
    numerics.weights = plain_format(served);
  }
  numerics.cache = kv_dtype.value_or(of.cache.value_or(numerics.activations));
  return numerics;
}

Job load_job(const Settings& settings, const Location& where, TraceCache* traces) {
  TraceCache own;
  return JobLoader(settings, where, traces != nullptr ? *traces : own).load();
}

std::optional<double> offered_rate(const Job& job) {
  if (job.workload.kind() != TaskKind::Serve) return std::nullopt;
  const std::optional<double> given = job.workload.serving().rate;
  if (given || job.fleet_rate || job.workload.serving().concurrency || job.trace.empty() ||
      job.trace.back().arrival.value == 0)
    return given;
  return (job.trace.size() - 1.0) / job.trace.back().arrival.value;
}

Lengths mean_lengths(const Job& job) {
  if (job.trace.empty())
    return {static_cast<double>(job.workload.serving().prompt_tokens),
            static_cast<double>(job.workload.output_tokens)};
  return {std::round(job.trace.mean_prompt_tokens()), job.trace.mean_output_tokens()};
}

Request longest_request(const Job& job) {
  if (!job.trace.empty()) return job.trace.longest();
  const double most = 1 + job.workload.serving().length_spread;
  return {{},
          std::llround(job.workload.serving().prompt_tokens * most),
          std::llround(job.workload.output_tokens * most)};
}

Pass sample_pass(const Job& job, std::int64_t samples) {
  const Workload& workload = job.workload;
  const Transformer& shape = *job.model.transformer;
  Pass pass{.prefills = {samples, job.sequence(), job.sequence()},
            .predictions = samples,
            .images = samples * shape.images,
            .routing = workload.routing,
            .trains = workload.kind() == TaskKind::Train,
            .passes_in_ring = workload.context_method != ContextMethod::AllGather};
  const bool has_both = !shape.is_decoder() && shape.decoder.layers > 0;
  const std::int64_t answer = workload.output_tokens;
  if (pass.trains) {
    if (has_both) pass.decodes = {samples, answer, answer};
    pass.predictions *= has_both ? answer : job.sequence();
    pass.fuses_attention = workload.training().fused_attention;
  } else if (has_both) {
    pass.decodes = {samples, 1, (answer + 1) / 2};
    pass.decode_steps = answer;
  }
  return pass;
}

}  // namespace tcosim::workload
