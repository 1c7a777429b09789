#include "tcosim/system/timeline/pipeline.hpp"

#include "helpers/command.hpp"
#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

const std::string h100 = "h100-sxm5";

std::string on_stages(int stages) {
  return fmt::format("model=llama-3-8b,tensor_parallel=1,chips={0},pipeline_parallel={0},", stages);
}

TEST(Pipeline, TheStageWithTheHeadGetsFewerLayers) {
  const workload::Job llama = job("model=llama-3-8b");
  const auto layers = [&](int count, double head, double weight = 1) {
    const system::Stages stages = system::balance_stages(llama.model, count, head, weight);
    return std::array{32 * stages.first, 32 * stages.fullest, 32 * stages.last};
  };
  EXPECT_THAT(layers(4, 0), ElementsAre(8, 8, 8));
  // 8 + 2.4 against 9, and 6 + 2.4.
  EXPECT_THAT(layers(4, 2.4), ElementsAre(8, 9, 6));
  EXPECT_THAT(layers(2, 2.4), ElementsAre(17, 17, 15));
  EXPECT_THAT(layers(4, 2.4, 0.1), ElementsAre(8, 8, 8)) << "prefill hardly uses the head";
  EXPECT_THAT(layers(3, 0.5), ElementsAre(11, 11, 10));
}

TEST(Pipeline, APassWaitsOnlyForOthersInFlight) {
  const system::PassLoad pass{engine::Load::waiting(Seconds{8}, engine::Bottleneck::Dram),
                              engine::Load::waiting(Seconds{1}, engine::Bottleneck::Matrix)};
  const system::Stages even{4, 0.25, 0.25, 0.25};
  EXPECT_EQ(pass.wait(even, 1).times[0], Seconds{});
  EXPECT_EQ(pass.wait(even, 3).times[0], Seconds{});
  // The last stage takes 2 + 1 for each of four passes.
  EXPECT_DOUBLE_EQ(pass.wait(even, 4).times[0].value, 12 - 9);
}

TEST(Pipeline, ALoneRequestTakesTheSumOfTheStages) {
  for (const char* load : {"batch=1", "batch=1,simulate=true,requests=8", "rate=0.01,requests=100"}) {
    const Deployed one(h100, on_stages(1) + load);
    const Deployed many(h100, on_stages(32) + load);
    EXPECT_THAT(many->tpot.mean / one->tpot.mean, between(1, 1.1)) << load;
    EXPECT_NEAR(many->perf / one->perf, 1, 0.1) << load;
  }
  EXPECT_EQ(refusal_of(h100, on_stages(32) + "slo.tpot=8 ms"), "nothing was thrown");
  const auto pass = [](int stages) { return Deployed(h100, on_stages(stages) + "task=infer,batch=1")->time; };
  EXPECT_THAT(pass(16) / pass(1), between(1, 1.1));
}

TEST(Pipeline, EachCallIsOneCallOnOneChip) {
  const auto each_call = [](const std::string& keys, const std::string& name) {
    const Deployed run(h100, keys, "tdp=5000 W");
    Seconds all;
    Seconds each;
    for (const system::OperatorRun& op : run->explain()) {
      all += op.time;
      if (op.timed.op.name == name) each = op.time / op.calls;
    }
    EXPECT_NEAR(all / run->time, 1, 1e-9) << keys;
    return each;
  };
  for (const char* name : {"decode.output_head", "decode.down"})
    EXPECT_NEAR(each_call(on_stages(8) + "batch=8", name) / each_call(on_stages(1) + "batch=1", name), 1,
                1e-9);
  const std::string training = "task=train,batch=16,micro_batch=1,usable_memory=1";
  for (const char* name : {"forward.output_head", "forward.down"})
    EXPECT_NEAR(each_call(on_stages(8) + training, name) / each_call(on_stages(4) + training, name), 1, 1e-9);
}

}  // namespace
}  // namespace tcosim::test
