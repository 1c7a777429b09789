#include "tcosim/workload/workload.hpp"

namespace tcosim {

ElementType Workload::dtype(const Decoder& decoder) const {
  return from_name<ElementType>(name_of(precision)).value_or(decoder.dtype);
}

Keys workload_keys(Workload& workload) {
  Keys keys;
  keys.add("model", workload.model, Shelf::Model, "A Hugging Face `config.json`, or a folder that holds one.")
      .required();
  keys.add("task", workload.task, "What to do with the model.");
  keys.add("dtype", workload.precision,
           "The type of weights, activations and KV cache; `model` takes the file's.");
  keys.add("prompt_tokens", workload.prompt_tokens, "Tokens in each request.")
      .between(1, context_limit / 2.0);
  keys.add("output_tokens", workload.output_tokens, "Tokens in each answer.").between(1, context_limit / 2.0);
  keys.add("slo.ttft", workload.ttft, "s", "The longest time to the first token; none by default.")
      .positive();
  keys.add("slo.tpot", workload.tpot, "ms", "The longest mean time for each later token; none by default.")
      .positive();
  keys.add("batch", workload.batch, "Requests in progress at once; searched by default.")
      .between(1, batch_limit);
  keys.add("chips", workload.chips, "Chips that hold one copy of the model. Only 1 is modelled.")
      .between(1, 1 << 20);
  keys.add("usable_memory", workload.usable_memory,
           "The share of DRAM that the runtime leaves for weights, cache and activations.")
      .between(0.01, 1);
  return keys;
}

Workload parse_workload(const Settings& settings, const Location& where) {
  Workload workload;
  const Keys keys = workload_keys(workload);
  keys.assign(settings);
  keys.check_required(settings, where);
  if (workload.chips != 1)
    throw InputError(find_setting(settings, "chips")->where,
                     "a model that is spread over several chips is not modelled",
                     "leave 'chips' out; copies of the model on separate chips all cost and serve alike");
  return workload;
}

}  // namespace tcosim
