#include "tcosim/system/serving.hpp"

#include "support/support.hpp"
#include "tcosim/importers/hugging_face.hpp"

namespace tcosim::test {
namespace {

class Server {
 public:
  explicit Server(const std::string& name, const std::string& changes = "")
      : machine_(machine(name, changes)) {}

  Serving operator()(const std::string& keys) {
    const Workload workload = parse_workload(settings(keys), {});
    return serve(load_model(workload.model), workload, mapper_);
  }

 private:
  KernelLibrary library_;
  Machine machine_;
  Mapper mapper_{library_, machine_};
};

TEST(Serving, OneRequestIsBoundByReadingTheWeights) {
  Server h100("h100-sxm5");
  const Serving one = h100("model=llama-3-8b,batch=1");
  // 15 GB of matrices at 3350 GB/s take 4.5 ms, and 1024 tokens of 14 GFLOP at 989 TFLOP/s take 14.5 ms.
  EXPECT_THAT(one.tpot.value, AllOf(testing::Gt(4.5e-3), testing::Lt(7e-3)));
  EXPECT_THAT(one.ttft.value, AllOf(testing::Gt(14.5e-3), testing::Lt(25e-3)));
  EXPECT_EQ(one.bound(), Bound::Dram);
}

TEST(Serving, PrefillAndDecodeShareTheChip) {
  Server h100("h100-sxm5");
  const Serving run = h100("model=llama-3-8b,batch=51,output_tokens=101");
  EXPECT_DOUBLE_EQ(run.tpot.value, (run.decode_step + run.prefill / 2).value);
  EXPECT_DOUBLE_EQ(run.ttft.value, (run.decode_step + run.prefill).value);
  Seconds busy;
  for (const OperatorRun& op : run.operators) busy += op.time();
  EXPECT_NEAR(run.tokens_per_second, 51 * 101 / busy.value, 1e-6);
}

TEST(Serving, NoPinnedBatchBeatsTheSearch) {
  Server chip("tpu-v5e");
  for (const char* target : {"slo.tpot=8 ms", "slo.tpot=12 ms", "slo.ttft=22 ms"}) {
    const std::string keys = std::string("model=llama-3.2-1b,prompt_tokens=512,") + target;
    const Serving best = chip(keys);
    EXPECT_GT(best.batch, 1);
    int feasible = 0;
    for (std::int64_t batch = 1; batch < best.batch * 2; ++batch) {
      failure_of<Infeasible>([&] {
        EXPECT_LE(chip(keys + ",batch=" + std::to_string(batch)).tokens_per_second,
                  best.tokens_per_second * 1.002)
            << batch;
        ++feasible;
      });
    }
    EXPECT_NEAR(feasible, best.batch, 16) << target;
  }
}

TEST(Serving, MoreMemoryIsNoSlower) {
  const auto rate = [](const char* size) {
    return Server("h100-sxm5", std::string("dram.size=") + size)("model=llama-3.2-1b,prompt_tokens=128")
        .tokens_per_second;
  };
  EXPECT_GE(rate("40 GiB"), rate("30 GiB"));
}

TEST(Serving, MemoryCapsTheBatch) {
  Server h100("h100-sxm5", "dram.size=20 GiB");
  // 20 GiB less 14.96 of weights and 0.09 of activations leave room for 31 caches of 160 MiB.
  EXPECT_EQ(h100("model=llama-3-8b,usable_memory=1").batch, 31);
  EXPECT_THAT(failure_of<Infeasible>([&] { h100("model=llama-3-8b,usable_memory=1,batch=32"); }),
              HasSubstr("KV cache 5 GiB"));
  EXPECT_THAT(failure_of<Infeasible>([&] { h100("model=llama-3-8b,dtype=fp32"); }),
              HasSubstr("weights 29.92 GiB"));
}

TEST(Serving, TargetsThatNoBatchMeetsAreInfeasible) {
  Server h100("h100-sxm5");
  EXPECT_THAT(failure_of<Infeasible>([&] { h100("model=llama-3-8b,slo.tpot=2 ms"); }),
              AllOf(HasSubstr("for each token"), HasSubstr("target is 2 ms")));
  EXPECT_THAT(failure_of<Infeasible>([&] { h100("model=llama-3-8b,slo.ttft=5 ms"); }),
              HasSubstr("to the first token"));
}

TEST(Serving, ASingleOutputTokenNeedsNoDecoding) {
  Server h100("h100-sxm5");
  const Serving run = h100("model=llama-3-8b,output_tokens=1");
  EXPECT_EQ(run.tpot, Seconds{});
  EXPECT_DOUBLE_EQ(run.tokens_per_second, 1 / run.prefill.value);
}

}  // namespace
}  // namespace tcosim::test
