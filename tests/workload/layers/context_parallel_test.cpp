#include <fmt/format.h>

#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

/// The sum of `what` over the calls of one chip's operators whose names contain this.
template <class What>
double total(const workload::OperatorGraph& graph, const std::string& name, What what) {
  double sum = 0;
  for (const workload::Operator& op : graph.operators())
    if (op.name.find(name) != std::string::npos) sum += what(op) * op.calls();
  return sum;
}

double sent(const workload::Operator& op) { return op.collective ? op.collective->bytes.value : 0; }

TEST(ContextParallel, RanksShareThePrefillsWorkEvenly) {
  for (const char* name : {"llama-3-8b", "deepseek-v3"}) {
    const workload::Job work = job(fmt::format("model={}", name));
    for (const bool is_ring : {true, false}) {
      const workload::Pass pass{.prefills = {1, 65536, 65536}, .trains = true, .passes_in_ring = is_ring};
      EXPECT_NEAR(workload::build_graph(*work.model.transformer, pass, {.context = 8}).macs() * 8 /
                      workload::build_graph(*work.model.transformer, pass).macs(),
                  1, 1e-3)
          << name;
    }
  }
}

TEST(ContextParallel, PrefillGathersKeysAndValuesAndDecodeOnlyQueries) {
  const workload::Job work = job("model=llama-3-8b");
  const workload::Mesh plan{.tensor = 2, .context = 4};
  // 32 layers, and on each tensor-parallel chip 4 KV heads and 16 heads of 128.
  const workload::OperatorGraph prefill =
      workload::build_graph(*work.model.transformer, {.prefills = {1, 32768, 32768}}, plan);
  EXPECT_EQ(total(prefill, "keys_and_values", sent), 32.0 * 32768 * 4 * 2 * 128);
  const workload::OperatorGraph decode =
      workload::build_graph(*work.model.transformer, {.decodes = {8, 1, 32768}}, plan);
  EXPECT_EQ(total(decode, "queries", sent), 32.0 * 8 * 16 * 128);
  EXPECT_EQ(total(decode, "partial_attention_reduce_scatter", sent), 32.0 * 8 * 16 * 128);
  EXPECT_EQ(
      total(decode, "decode_attention", [](const workload::Operator& op) { return op.state.elements(); }),
      32.0 * 8 * 8192 * 4 * 2 * 128);
}

TEST(ContextParallel, ServingSplitsALongPromptAndItsCache) {
  const auto served = [](int ranks, const std::string& more = "") {
    return Deployed("h100-sxm5",
                    fmt::format("model=llama-3.1-8b,prompt_tokens=120000,output_tokens=64,batch=1,chunk_"
                                "tokens=32768,tensor_parallel=1,chips={0},context_parallel={0}{1}",
                                ranks, more));
  };
  const Deployed one = served(1);
  const Deployed four = served(4);
  EXPECT_THAT(one->ttft.mean / four->ttft.mean, between(3.2, 4.2));
  EXPECT_NEAR(one->memory.state / four->memory.state, 4, 1e-3);
  EXPECT_LT(four->tpot.mean, one->tpot.mean);
  EXPECT_EQ(four->memory.weights, one->memory.weights);
}

TEST(ContextParallel, ARingHidesWhatAnAllGatherWaitsFor) {
  const auto waiting = [](const std::string& method) {
    const Deployed run("h100-sxm5",
                       "model=llama-3-8b,task=train,sequence=131072,batch=1,chips=16,tensor_parallel=1,"
                       "context_parallel=16,context_method=" +
                           method);
    Seconds all;
    for (const system::OperatorRun& each : run->explain())
      if (each.timed.op.name.find("keys_and_values") != std::string::npos) all += each.time;
    return all.value;
  };
  EXPECT_LT(waiting("ring"), 0.2 * waiting("all_gather"));
}

TEST(ContextParallel, TheSearchTakesItWhereTensorParallelismEnds) {
  const Deployed run(
      "h100-sxm5",
      "model=llama-3.1-8b,prompt_tokens=120000,output_tokens=1,batch=1,slo.ttft=1 s,chunk_tokens=65536");
  EXPECT_GT(run->plan.context, 1);
  EXPECT_THAT(failure_of([] { job("model=resnet-50,context_parallel=2"); }), HasSubstr("not modelled"));
}

}  // namespace
}  // namespace tcosim::test
