#include "helpers/job.hpp"
#include "tcosim/app/text/setting_notes.hpp"

namespace tcosim::test {
namespace {

using enum ElementType;

workload::Job small_model(const std::string& entries, const std::string& keys = "") {
  const TempFolder folder;
  return job("model=" +
             folder.write("m.json", R"({"model_type": "llama", "num_hidden_layers": 2, )" + entries + "}") +
             keys);
}
const std::string half = R"("dtype": "float16")";
const std::string brain = R"("dtype": "bfloat16")";

ElementType activations(const workload::Job& work, const std::string& name, const std::string& changes = "") {
  return work.numerics(work.model, chip(name, changes).chip).activations;
}

TEST(Numerics, ACheckpointIsCastByTheChipsRates) {
  const workload::Job work = small_model(half);
  EXPECT_EQ(activations(work, "h100-sxm5"), Fp16);
  EXPECT_EQ(activations(work, "h100-sxm5", "core.matrix.rate.fp16=0.5"), Bf16);
  EXPECT_EQ(activations(work, "gaudi3"), Bf16);
  EXPECT_EQ(activations(work, "gaudi3", "core.matrix.rate.fp16=1"), Fp16);
  EXPECT_EQ(activations(work, "tpu-v5e"), Bf16);
  EXPECT_EQ(activations(small_model(brain), "t4"), Fp16);
  // MI100 has bf16 at half the rate of fp16, which would lose range.
  EXPECT_EQ(activations(small_model(brain), "mi100"), Bf16);
  EXPECT_THAT(app::idle_settings(work, chip("gaudi3").chip),
              ElementsAre(HasSubstr("cast from fp16 to bf16")));
  EXPECT_THAT(app::idle_settings(work, chip("h100-sxm5").chip), ElementsAre());
}

TEST(Numerics, AGivenTypeIsKept) {
  const workload::Job work = small_model(half, ",dtype=fp16");
  EXPECT_EQ(activations(work, "gaudi3"), Fp16);
  EXPECT_THAT(app::idle_settings(work, chip("gaudi3").chip), ElementsAre());
  // fp8 is for the layers' matmuls, and the rest is still cast.
  EXPECT_EQ(activations(small_model(half, ",dtype=fp8"), "gaudi3"), Bf16);
}

TEST(Numerics, AModelWithNoHeadIsNotServed) {
  const std::string bare = R"("architectures": ["LlamaModel"])";
  EXPECT_EQ(small_model(bare).workload.kind(), workload::TaskKind::Infer);
  EXPECT_THAT(failure_of([&] { small_model(bare, ",task=serve"); }), HasSubstr("LM head"));
}

}  // namespace
}  // namespace tcosim::test
