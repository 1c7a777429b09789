#include "tcosim/workload/job/workload.hpp"

namespace tcosim::workload {
namespace {

void add_plan_keys(Keys& keys, Workload& workload) {
  keys.add("batch", workload.batch,
           "Requests in progress or samples in a pass, on all chips together; searched by default. In "
           "training, the sequences of a step; by default, what [suits the model and the "
           "chips](training.md#the-batch).")
      .between(1, 1 << 24);
  keys.add("chips", workload.pins.chips, "All the chips, or those of a decoding pool; searched by default.")
      .between(1, chip_limit);
  keys.add("tensor_parallel", workload.pins.tensor,
           "Chips that split each matrix. By default it is searched for a transformer, and 1 for other "
           "networks.")
      .between(1, 1024);
  keys.add("pipeline_parallel", workload.pins.pipeline, "Stages that split the layers; searched by default.")
      .between(1, 1024);
  keys.add("expert_parallel", workload.pins.expert, "Chips that split the experts; searched by default.")
      .between(1, 4096);
  keys.add("context_parallel", workload.pins.context,
           "Chips that split each sequence, and its KV cache. By default it is searched in training, and "
           "elsewhere from 16,384 tokens.")
      .between(1, 1024);
  keys.add("context_method", workload.context_method,
           "Whether their keys and values go round a ring during attention, or are gathered before it. "
           "`auto` is the faster in training, and elsewhere a ring.");
  keys.add("max_chips", workload.max_chips, "The most chips that the search may take, in all pools together.")
      .between(1, chip_limit);
  keys.add("max_expert_parallel", workload.max_expert_parallel,
           "The most chips over which it may spread the experts.")
      .between(1, 4096);
  keys.add("usable_memory", workload.usable_memory,
           "The share of DRAM for weights, cache and activations. By default 0.92, or in serving the "
           "software's.")
      .between(0.01, 1);
  keys.add("experts_in_use", workload.routing.share_in_use,
           "The share of the experts over which routing spreads; evenly, unless `expert_skew` is given too.")
      .between(0.01, 1);
  keys.add("expert_skew", workload.routing.skew,
           "How unevenly tokens pick experts: the standard deviation of the logarithm of their popularity. 0 "
           "is even, as training always is.")
      .between(0, 3);
  keys.add("redundant_experts", workload.routing.redundant,
           "Extra copies of the most popular experts in each layer. Even 0 turns on the balancing of experts "
           "over their chips.")
      .between(0, 4096);
}

void add_media_keys(Keys& keys, Media& media) {
  keys.add("images", media.images,
           "Images in each request or sample, for a model with a vision tower. Their tokens add to "
           "`prompt_tokens` or `sequence`; a trace's lengths include them.")
      .between(0, 1024);
  keys.add("image_width", media.width,
           "In pixels, of those images or of what a diffusion model makes; by default 1,024, or a diffusion "
           "model's usual.")
      .between(1, 1 << 14);
  keys.add("image_height", media.height, "Likewise.").between(1, 1 << 14);
  keys.add("frames", media.frames,
           "The frames of a clip that a diffusion model makes; by default, its usual.")
      .between(1, 1 << 14);
  keys.add("denoising_steps", media.steps,
           "The steps in which it makes an image or a clip; by default, its usual.")
      .between(1, 1e4);
  keys.add("passes_per_step", media.passes_per_step,
           "2 with classifier-free guidance, and otherwise 1; by default, its usual.")
      .between(1, 4);
  keys.add("text_tokens", media.text_tokens, "The tokens of its prompt, as padded; by default, its usual.")
      .between(1, 1 << 16);
}

void add_trace_keys(Keys& keys, Serving& serving) {
  TraceFormat& format = serving.trace_format;
  keys.add("trace", serving.trace, "A file of requests to replay.");
  keys.add("trace_time_column", format.time_column,
           "The heading of the trace's arrival times, or `none` if all requests arrive at once. By default "
           "it is recognised.");
  keys.add("trace_gap_column", format.gap_column,
           "In place of that, the heading of the gaps between one arrival and the next.");
  keys.add("trace_time_unit", format.time_unit, "The unit of the trace's times, if they are numbers.");
  keys.add("trace_date_order", format.date_order,
           "The order of day, month and year in a date like 03/04/2025.");
  keys.add("trace_prompt_column", format.prompt_column,
           "The heading of the trace's prompt tokens. By default it is recognised.");
  keys.add("trace_output_column", format.output_column,
           "The heading of the trace's output tokens. By default it is recognised.");
  keys.add("trace_block_tokens", format.block_tokens,
           "The tokens in each of the trace's `hash_ids`. By default they follow from the lengths.")
      .between(1, context_limit);
}

void add_serving_keys(Keys& keys, Serving& serving, Slo& slo) {
  keys.add("prompt_tokens", serving.prompt_tokens, "Tokens in each request.").between(1, context_limit / 2.0);
  keys.add("kv_dtype", serving.kv_dtype, "The element type of the KV cache; by default, the activations'.");
  keys.add("slo.ttft", slo.ttft, "s", "The longest time to the first token; none by default.").positive();
  keys.add("slo.tpot", slo.tpot, "ms", "The longest mean time for a request's later tokens; none by default.")
      .positive();
  keys.add("slo.tokens_per_s", slo.tokens_per_s,
           "In place of that, the least speed for each user: 50 is 20 ms.")
      .between(0.01, 1e6);
  keys.add("prefix_hit_rate", serving.prefix_hit_rate, "The share of each prompt that is cached already.")
      .between(0, 1);
  keys.add("shared_prefix_tokens", serving.shared_prefix_tokens,
           "The start of each prompt that all requests have in common. It is computed and stored once.")
      .between(0, context_limit / 2.0);
  keys.add("length_spread", serving.length_spread,
           "In a replay, prompt and output lengths are evenly spread within this share of their means, "
           "either way.")
      .between(0, 0.99);
  keys.add("concurrency", serving.concurrency,
           "The clients of a benchmark's closed loop. All start at once, and requests that the cache cannot "
           "hold wait their turn.")
      .between(1, 1 << 24);
  keys.add("max_concurrency", serving.max_concurrency,
           "The most requests in progress, on all chips, that the search may take.")
      .between(1, 1 << 24);
  keys.add("arrivals", serving.arrivals,
           "Under a target: Poisson arrivals, or a closed loop whose targets hold for the mean, as "
           "benchmarks run.");
  keys.add("waves", serving.waves, "The requests that each client sends, one after another.").between(1, 1e6);
  keys.add("sent_together", serving.sent_together,
           "The most requests that reach a rank within one iteration; by default, any number.")
      .between(1, 1e6);
  keys.add("hold_prompts", serving.hold_prompts,
           "The most iterations for which ranks of data-parallel attention hold prompts back until each has "
           "one. By default it is found as `chunk_tokens` is.")
      .between(0, 10000);
  keys.add("two_batch_overlap", serving.two_batch_overlap,
           "Whether half of a batch computes while the other half's tokens go to their experts. `auto` does "
           "so where it pays, if the software can.");
  keys.add("chunk_tokens", serving.chunk_tokens,
           "The most tokens in an iteration, on each rank. It is searched with the load or the chips, and is "
           "otherwise the software's.")
      .between(16, 1 << 20);
  add_trace_keys(keys, serving);
  keys.add("rate", serving.rate, "Requests each second: Poisson arrivals, or the trace sped up to this.")
      .between(1e-6, 1e9);
  keys.add("simulate", serving.simulate,
           "Whether to replay a pinned `batch` too, and every design of a sweep.");
  keys.add("requests", serving.requests, "The fewest to make up, when running every iteration.")
      .between(1, 1e6);
  keys.add("seed", serving.seed, "Of their arrivals.");
  keys.add("draft.model", serving.draft.model, CatalogueKind::Model,
           "A small decoder for speculative decoding, or `self` for the model's own multi-token prediction "
           "layers.");
  keys.add("draft.tokens", serving.draft.tokens,
           "Tokens that it proposes at a time; with `self`, 1 by default.")
      .between(1, 15);
  keys.add("draft.acceptance", serving.draft.acceptance,
           "The chance that each is accepted; for one token with `self`, 0.85 by default.")
      .between(0, 1);
  keys.add("pools.prefill", serving.prefill_chip, CatalogueKind::Chip,
           "The chip of a separate pool for prefill, `design`, `none`, or by default `auto`, which tries "
           "both of those.");
  keys.add("pools.decode", serving.decode_chip, CatalogueKind::Chip,
           "The chip of a separate pool for decode, or `design`.");
  PlanPins& pins = serving.prefill_pins;
  keys.add("prefill.chips", pins.chips,
           "The chips of the prefill pool. This or any pin below makes such a pool.")
      .between(1, chip_limit);
  keys.add("prefill.tensor_parallel", pins.tensor, "As `tensor_parallel`, in that pool.").between(1, 1024);
  keys.add("prefill.pipeline_parallel", pins.pipeline, "As `pipeline_parallel`, in that pool.")
      .between(1, 1024);
  keys.add("prefill.expert_parallel", pins.expert, "As `expert_parallel`, in that pool.").between(1, 4096);
  keys.add("prefill.context_parallel", pins.context, "As `context_parallel`, in that pool.").between(1, 1024);
}

void add_training_keys(Keys& keys, Training& training) {
  keys.add("micro_batch", training.micro_batch, "Sequences in one pass; searched by default.")
      .between(1, batch_limit);
  keys.add("interleave", training.interleave,
           "Separate runs of layers in each stage, which shrink the bubble; searched by default.")
      .between(1, 1024);
  keys.add("pipeline_schedule", training.schedule,
           "One forward and one backward pass in turn, or DeepSeek's DualPipe, which holds two copies of the "
           "weights. `auto` takes the faster that the software has.");
  keys.add("recompute", training.recompute,
           "What the backward pass works out again: nothing, attention's scores, also norms, activations and "
           "MLA's up-projections (`light`), also the MLPs' first matmuls (`mlp`), or each layer. `least` "
           "takes the fastest that fits.");
  keys.add("recomputed_layers", training.recomputed_layers,
           "The layers of each stage that are recomputed whole, whatever the others do. It is searched with "
           "`recompute: least`.")
      .between(0, 1e6);
  keys.add("tensor_overlap", training.tensor_overlap,
           "Whether tensor-parallel collectives run under their matmuls, which needs `sequence_parallel`. "
           "`auto` does so if the software can.");
  keys.add("expert_overlap", training.expert_overlap,
           "Whether one micro-batch's dispatch and combine run under another's opposite pass. `auto` does so "
           "where it pays, if the software can.");
  keys.add("offload", training.offload,
           "What may be kept in the host's memory. `auto` allows both, if the software can. The optimiser's "
           "state, if named, is always there.");
  keys.add("host_memory", training.host_memory, "GiB",
           "The host's memory that each chip may fill in that way.")
      .between(0, 0x1p50);
  keys.add("optimiser_bytes", training.optimiser_bytes,
           "For each parameter: 12 for Adam's moments and a master copy in fp32, or 8 with moments in bf16.")
      .between(0, 32);
  keys.add("gradient_bytes", training.gradient_bytes,
           "For each parameter, as it is summed and exchanged; by default the software's, which is 4 for "
           "`mature`.")
      .between(1, 8);
  keys.add("sequence_parallel", training.sequence_parallel,
           "Whether the chips that split matrices split norms too.");
  keys.add("fused_attention", training.fused_attention, "Whether attention's scores stay out of DRAM.");
  keys.add(
      "sharding", training.sharding,
      "What data-parallel replicas split among them, as in ZeRO 1, 2 and 3 (FSDP); searched by default.");
  keys.add("tokens", training.tokens, "Tokens or samples in the whole run, for its length and cost.")
      .positive();
}

}  // namespace

Keys workload_keys(Workload& workload) {
  Keys keys;
  keys.add("model", workload.model, CatalogueKind::Model, "A model's file, or the folder of a `config.json`.")
      .required();
  keys.add("family", workload.family, CatalogueKind::Family,
           "How to read a Hugging Face config: [a family](models.md#your-own-family) of the catalogue, or a "
           "file. By default, that of its `model_type`.");
  keys.add_variant<TaskKind>(
      "task", workload.task,
      "What to do with it. A model that cannot generate tokens has `infer` by default.");
  keys.add("name", workload.name, "What a mix calls it; by default, as its model.");
  keys.add("weight", workload.weight, "In a mix, its demand in tokens or samples, relative to the others'.")
      .between(1e-9, 1e15);
  keys.add("software", workload.software, CatalogueKind::Software,
           "Kernel libraries and their server: a real stack, `ideal`, or by default `mature`, which is the "
           "same for all chips.");
  keys.add("dtype", workload.dtype,
           "The element type; by default, the model's. In a transformer, one of 8 bits or fewer holds for "
           "the layers' "
           "matmuls with weights.");
  keys.add("weights", workload.weights,
           "The stored format of those weights; by default, the model's or `dtype`.");
  keys.add("formats", workload.formats,
           "In place of those two, a list of values for `dtype`. Each design takes its best.");
  keys.add("padded_weights", workload.padded_weights,
           "Whether each code of under 8 bits takes a whole byte.");
  keys.add(
          "sequence", workload.sequence,
          "Tokens in a sample, outside serving: by default 512, and 2,048 in training, or the model's limit.")
      .between(1, context_limit);
  keys.add("output_tokens", workload.output_tokens, "Output tokens of each request.")
      .between(1, context_limit / 2.0);
  keys.add("slo.latency", workload.slo.latency, "ms", "The longest time for a sample; none by default.")
      .positive()
      .only_for(name_of(TaskKind::Infer));
  keys.add("slo.percentile", workload.slo.percentile,
           "The share of arriving requests that must meet the targets.")
      .between(0.5, 99.999);
  add_media_keys(keys, workload.media);
  add_plan_keys(keys, workload);
  keys.add_scoped(name_of(TaskKind::Serve),
                  [&] { add_serving_keys(keys, keys.alternative<Serving>(workload.task), workload.slo); });
  keys.add_scoped(name_of(TaskKind::Train),
                  [&] { add_training_keys(keys, keys.alternative<Training>(workload.task)); });
  return keys;
}

}  // namespace tcosim::workload
