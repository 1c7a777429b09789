#include "helpers/support.hpp"
#include "tcosim/study/calibration/measurement_set.hpp"

namespace tcosim::test {
namespace {

const std::string moe =
    "source,chip,dtype,weights,tokens,hidden,inter,experts,top_k,tensor_parallel,expert_parallel,routing\n";

study::KernelTable table_of(const std::string& text) { return study::parse_kernel_table({"t.csv", text}); }

/// The kernels that each row's timer sees.
std::vector<std::string> kernels_timed(const std::string& text) {
  const std::array tables{table_of(text)};
  study::MeasurementSet set(tables);
  const std::vector<study::MeasurementSet::Case*> cases = set.all();
  study::MeasurementSet::choose(cases);
  std::vector<std::string> rows;
  for (const study::MeasurementSet::Case* each : cases) {
    std::string& names = rows.emplace_back(each->prediction.note);
    for (const engine::ScheduledKernel& kernel : each->plan)
      names += kernel.executable->program().signature.name + " ";
  }
  return rows;
}

TEST(LayerRows, AnMoeLayerHasItsChipsShareOfTheWork) {
  const study::KernelCall call = table_of(moe + ",b200,bf16,,64,512,256,16,4,2,4,balanced\n").calls[0];
  EXPECT_EQ(call.op.macs, 64.0 * 3 * 512 * 128);
}

TEST(LayerRows, TheSetUpSaysWhatIsTimed) {
  EXPECT_THAT(
      kernels_timed(
          moe +
          ",b200,bf16,,64,512,256,16,4,1,1,\naiter,mi355x,fp4,mxfp4,64,512,256,16,4,1,1,power_law_1.2\n"),
      ElementsAre("top_k elementwise gemm_grouped gemm_grouped elementwise ", "gemm_grouped gemm_grouped "));
}

TEST(LayerRows, WeightsAndPhasesChooseTheKernel) {
  EXPECT_THAT(kernels_timed("chip,dtype,weights,m,n,k\nb200,fp8,,8,256,256\nb200,fp4,nvfp4,8,256,256\nl4,"
                            "bf16,mxfp4,8,256,256\n"),
              ElementsAre("gemm ", "gemm_scaled ", "gemm_decoding "));
  EXPECT_THAT(
      kernels_timed(
          "chip,dtype,kv_dtype,phase,heads,q_len,kv_len,kv_rank,rope_dim,qk_dim,v_dim\n"
          "b200,bf16,fp8,decode,16,1,500,512,64,192,128\nb200,bf16,,prefill,16,500,500,512,64,192,128\n"),
      ElementsAre("attention_latent ", "attention_prefill "));
}

TEST(LayerRows, ALibraryWithOnlyAGemmLosesAsMuchOnItsVariants) {
  const hardware::Machine target = machine("h100-sxm5");
  const engine::Software software =
      engine::parse_software({"s.yaml", "routines: [{name: mine, for: gemm, code: {products: 0.25}}]"});
  const engine::Backend backend({&software, keys_of(target)});
  EXPECT_EQ(plan_call(backend, target, "gemm_grouped", "batch=4,m=512,n=512,k=512")
                .back()
                .executable->program()
                .code.products,
            0.25);
}

TEST(LayerRows, BadCellsAreNamed) {
  for (const auto& [row, words] : {std::pair{"16,4,1,1,zipf", "'zipf' is no routing"},
                                   {"16,4,1,1,power_law_", "is no routing"},
                                   {"16,17,1,1,", "cannot pick 17 of 16"},
                                   {"16,4,1,32,", "cannot be dealt to 32"},
                                   {"100000,4,1,1,", "at most 65536"}})
    EXPECT_THAT(failure_of([cells = row] { table_of(moe + ",b200,bf16,,64,512,256," + cells + "\n"); }),
                AllOf(HasSubstr("t.csv:2:"), HasSubstr(words)));
}

TEST(LayerRows, ARuleCanLeaveOutChips) {
  const engine::Software software = engine::parse_software(
      {"s.yaml", "routines: [{name: old, for: gemm, unless: {core.tensor_memory.size: 1 KiB}}]"});
  EXPECT_EQ(engine::SuitedSoftware(&software, chip("h100-sxm5").chip).routines.size(), 1);
  EXPECT_EQ(engine::SuitedSoftware(&software, chip("b200").chip).routines.size(), 0);
}

}  // namespace
}  // namespace tcosim::test
