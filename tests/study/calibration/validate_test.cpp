#include <cmath>

#include <fmt/format.h>

#include "helpers/command.hpp"
#include "tcosim/app/text/reports.hpp"

namespace tcosim::test {
namespace {

study::KernelTable table(const std::string& text) { return study::parse_kernel_table({"t.csv", text}); }

std::vector<study::Prediction> predict(const study::KernelTable& rows) {
  study::MeasurementSet measurements({&rows, 1});
  study::MeasurementSet::choose(measurements.all());
  std::vector<study::Prediction> predictions;
  for (const study::MeasurementSet::Case* each : measurements.all()) predictions.push_back(each->prediction);
  return predictions;
}

study::Validation validate(const std::string& text) {
  study::KernelTable rows = table(text);
  study::read_measured(rows);
  return study::validate({&rows, 1});
}

Seconds time_of(const char* kernel, const char* sizes, const char* schedule = "") {
  return Seconds{ask(fmt::format("kernel {} --chip h100-sxm5 --arg {}{}", kernel, sizes, schedule))["time_us"]
                     .get<double>() *
                 1e-6};
}

TEST(Predict, EachKindOfRowRunsItsKernel) {
  const auto gemm = predict(
      table("chip,dtype,m,n,k,stages\nh100-sxm5,bf16,4096,4096,1024,\nH100-SXM5,BF16,4096,4096,1024,1\n"));
  EXPECT_DOUBLE_EQ(gemm[0].time.value, time_of("gemm", "m=4096,n=4096,k=1024").value);
  EXPECT_DOUBLE_EQ(gemm[1].time.value, time_of("gemm", "m=4096,n=4096,k=1024", " --schedule stages=1").value);
  EXPECT_NEAR(gemm[0].roofline, 2.0 * 4096 * 4096 * 1024 / 989.4e12, 1e-8);

  const auto attention =
      predict(table("chip,dtype,phase,batch,heads,kv_heads,head_dim,q_len,kv_len,causal\n"
                    "h100-sxm5,bf16,prefill,2,8,4,64,500,500,0\nh100-sxm5,bf16,decode,2,8,4,64,1,500,1\n"));
  EXPECT_DOUBLE_EQ(attention[0].time.value,
                   time_of("attention_prefill",
                           "batch=2,heads=8,kv_heads=4,head_dim=64,q_length=500,kv_length=500,causal=0")
                       .value);
  EXPECT_DOUBLE_EQ(attention[1].time.value,
                   time_of("attention_decode", "batch=2,heads=8,kv_heads=4,head_dim=64,kv_length=500").value);

  const auto vector = predict(table("chip,op,dtype,rows,cols\nh100-sxm5,silu_mul,bf16,1000,3350\n"));
  EXPECT_DOUBLE_EQ(vector[0].time.value, time_of("gated_activation", "m=1000,n=3350").value);
  EXPECT_DOUBLE_EQ(vector[0].roofline, 6e-6);

  const study::KernelTable conv = table(
      "chip,dtype,batch,in_channels,height,width,out_channels,filter_h,filter_w,pad_h,stride_w,dilation_h,"
      "groups\nh100-sxm5,bf16,2,64,20,31,128,3,5,2,2,2,4\n");
  EXPECT_DOUBLE_EQ(predict(conv)[0].time.value,
                   time_of("conv",
                           "batch=2,in_channels=64,height=20,width=31,out_channels=128,filter_h=3,filter_w=5,"
                           "pad_h=2,stride_w=2,dilation_h=2,groups=4")
                       .value);
  EXPECT_DOUBLE_EQ(conv.calls[0].op.macs, 2 * 20 * 14 * 128 * (3 * 5 * 16));

  const auto collective =
      predict(table("chip,op,ranks,bytes\nh100-sxm5,all_reduce,4,300000000\nl40s,all_gather,2,8\n"));
  EXPECT_DOUBLE_EQ(collective[0].roofline, 1e-3);
  EXPECT_THAT(collective[0].time.value, AllOf(testing::Gt(0.8e-3), testing::Lt(1.5e-3)));
  EXPECT_GT(collective[1].time.value, 5e-6) << "through the network";
}

TEST(Predict, ASetUpAddsItsOverheadAndWarmsWhatFits) {
  const TempFolder folder;
  folder.write("slow.yaml", "overhead: 10 us\n");
  folder.write("warm.yaml", "warm: all\n");
  folder.write("rotating.yaml", "warm: all\nweight_copies: 3\n");
  std::string text = "source,chip,dtype,m,n,k\n";
  // The weights are 16 MiB, and 33 MiB of the cache are usable.
  for (const char* source : {"", "slow.yaml", "warm.yaml", "rotating.yaml"})
    text += fmt::format("{},h100-sxm5,bf16,8,4096,2048\n", source);
  const auto times = predict(study::read_kernel_table(folder.write("t.csv", text)));
  EXPECT_DOUBLE_EQ(times[1].time.value, times[0].time.value + 10e-6);
  EXPECT_LT(times[2].time, times[0].time * 0.7);
  EXPECT_EQ(times[3].time, times[0].time);
}

TEST(Predict, TheLaunchModeDecidesWhetherTheHostShows) {
  const auto reading = [](study::LaunchMode mode, double device) {
    return study::Setup{.launch = mode, .host = Seconds{5}, .overhead = Seconds{1}}
        .reading(Seconds{device}, Seconds{2})
        .value;
  };
  EXPECT_EQ(reading(study::LaunchMode::Graph, 3), 4);
  EXPECT_EQ(reading(study::LaunchMode::Queued, 3), 8);
  EXPECT_EQ(reading(study::LaunchMode::Queued, 30), 31);
  EXPECT_EQ(reading(study::LaunchMode::Synchronous, 3), 11);
}

TEST(Predict, AResidentInputNeedsNoDram) {
  const TempFolder folder;
  folder.write("resident.yaml", "larger_input_resident: true\n");
  const auto times = predict(
      study::read_kernel_table(folder.write("t.csv",
                                            "source,chip,dtype,m,n,k\nresident.yaml,tpu-v6e,bf16,8,4096,"
                                            "4096\nresident.yaml,tpu-v6e,bf16,8,8192,8192\n")));
  EXPECT_LT(times[0].time.value, times[0].roofline);
  // These weights are as large as the scratchpad.
  EXPECT_GT(times[1].time.value, times[1].roofline);
}

TEST(Predict, ServingRowsGetATimeAndAPower) {
  const std::string rows =
      "source,model,chip,chips,concurrency,prompt_tokens,output_tokens,sent_at\n"
      "serve-vllm,llama-3-8b,h100-sxm5,2,8,256,256,noon\nserve-vllm,llama-3.1-405b,h100-sxm5,1,8,256,256,"
      "noon\n";
  const auto serving = predict(table(rows));
  // Each of two chips reads 7.5 GB at 3350 GB/s.
  EXPECT_THAT(serving[0].time.value, AllOf(testing::Gt(2.2e-3), testing::Lt(7e-3)));
  EXPECT_THAT(serving[0].power.value, AllOf(testing::Gt(2 * 200), testing::Lt(2 * 700)));
  EXPECT_TRUE(serving[0].trust.is_validated);
  EXPECT_THAT(serving[1].note, HasSubstr("are usable"));
  EXPECT_THAT(table(rows).unread, ElementsAre("sent_at"));
}

TEST(Predict, OnlyALibrarysKernelsWithinANodeAreValidated) {
  const auto gemm =
      predict(table("source,chip,dtype,m,n,k\naic-vllm,h100-sxm5,bf16,64,64,64\n,h100-sxm5,bf16,64,64,64\n"
                    "aic-vllm,tpu-v6e,bf16,64,64,64\nscalesim,tpu-v4,bf16,64,64,64\n"));
  EXPECT_EQ(
      std::ranges::count(gemm, true, [](const study::Prediction& each) { return each.trust.is_validated; }),
      1);
  const auto sums =
      predict(table("source,chip,op,ranks,bytes\naic-nccl,h100-sxm5,all_reduce,8,1e9\naic-nccl,h100-sxm5,all_"
                    "reduce,64,1e9\n"));
  EXPECT_TRUE(sums[0].trust.is_validated);
  EXPECT_FALSE(sums[1].trust.is_validated);
  EXPECT_GT(sums[1].time, sums[0].time);
}

TEST(Predict, NoLibraryIsFarFromTheBestOnALargeGemm) {
  for (const char* row : {"h100-sxm5,tf32", "b200,tf32", "b200,fp8", "h100-sxm5,int8", "a100-sxm4-80gb,tf32",
                          "rtx-pro-6000,fp8"}) {
    const auto times =
        predict(table(fmt::format("source,chip,dtype,m,n,k\n,{0},8192,8192,8192\naic-vllm,{0},8192,8192,"
                                  "8192\nvidur,{0},8192,8192,8192\n",
                                  row)));
    EXPECT_LT(std::max(times[1].time, times[2].time) / times[0].time, 2) << row;
  }
}

TEST(Predict, KeepsEveryRowAndSaysWhyOneCannotRun) {
  const study::KernelTable rows = table(
      "chip,dtype,m,n,k,measured_us,\"=my, own\",note\nh100,bf16,1,1,1,not "
      "read,-1,mine\ntpu-v1,fp64,1,1,1,,,\ntpu-v5e,bf16,1,1,1,,,\n");
  study::MeasurementSet measurements({&rows, 1});
  study::MeasurementSet::choose(measurements.all());
  const std::string csv =
      app::render(app::predict_report(rows, measurements.all(), app::Format::Csv), app::Format::Csv);
  EXPECT_THAT(
      split(csv, '\n'),
      ElementsAre("chip,dtype,m,n,k,measured_us,\"'=my, own\",note,predicted_us,trust",
                  AllOf(HasSubstr("h100,bf16,1,1,1,not read,-1,mine; "),
                        testing::EndsWith("did you mean 'h100-sxm5'?,,")),
                  "tpu-v1,fp64,1,1,1,,,tpu-v1 has no fp64 arithmetic,,",
                  testing::ContainsRegex("^tpu-v5e,bf16,1,1,1,,,,[0-9.]+,.derived from tpu-v6e"), ""));
}

TEST(Predict, BadTablesAreRefused) {
  EXPECT_THAT(failure_of([] { table("chip,dtype,m,n\n"); }),
              AllOf(HasSubstr("t.csv:1:1:"), HasSubstr("chip,dtype,m,n,k for GEMMs")));
  EXPECT_THAT(failure_of([] { table(""); }), HasSubstr("no known kind"));
  EXPECT_THAT(failure_of([] { table("chip,dtype,m,n,k\nx,bf16,1,1,1\nx,bf16,1,0,1\n"); }),
              HasSubstr("t.csv:3:4: error: 'n' cannot be 0"));
  EXPECT_THAT(failure_of([] { table("chip,dtype,m,n,k\nx,bf17,1,1,1\n"); }),
              AllOf(HasSubstr("t.csv:2:2:"), HasSubstr("'bf16'")));
  EXPECT_THAT(failure_of([] { validate("chip,dtype,m,n,k\nx,bf16,1,1,1\n"); }),
              HasSubstr("no column 'measured_us'"));
  EXPECT_THAT(failure_of([] { validate("chip,dtype,m,n,k,measured_us\nx,bf16,1,1,1,0\n"); }),
              HasSubstr("t.csv:2:6:"));
}

TEST(Score, ByHand) {
  const study::Errors errors =
      study::score(std::array{11.0, 16.0, 60.0, 40.0}, std::array{10.0, 20.0, 30.0, 40.0});
  EXPECT_DOUBLE_EQ(errors.mean, (0.1 + 0.2 + 1) / 4);
  EXPECT_DOUBLE_EQ(errors.bias, (0.1 - 0.2 + 1) / 4);
  EXPECT_DOUBLE_EQ(errors.p90, 1);
  // One exchange of neighbours: 1 - 6 x 2 / (4 x 15).
  EXPECT_DOUBLE_EQ(errors.rank_correlation.value_or(0), 0.8);
  EXPECT_DOUBLE_EQ(
      study::score(std::array{1.0, 1.0, 2.0}, std::array{1.0, 2.0, 3.0}).rank_correlation.value_or(0),
      std::sqrt(0.75));
  EXPECT_EQ(study::score(std::array{1.0, 1.0}, std::array{1.0, 2.0}).rank_correlation, std::nullopt);
}

TEST(Validate, DrawsAPanelForEachKindOfWorkAndOverwritesOnlyItsOwnPlot) {
  const TempFolder folder;
  const std::string gemms =
      folder.write("g.csv", "chip,dtype,m,n,k,measured_us\nt4,fp16,64,64,64,9\nt4,fp16,999,999,999,90\n");
  const std::string tables =
      gemms + " " + folder.write("c.csv", "chip,op,ranks,bytes,measured_us\nb200,all_reduce,8,1024,9\n");
  for (int run = 0; run < 2; ++run) ask("validate " + tables + " --plot " + folder.path("p.svg"));
  EXPECT_THAT(read_file(folder.path("p.svg")).text,
              AllOf(HasSubstr("gemm</tspan>: 2 rows"), HasSubstr("collective</tspan>: 1 row"),
                    testing::EndsWith("</svg>\n")));
  expect_refusal("validate " + tables + " --plot " + gemms, 2, "would be overwritten");
}

TEST(Validate, KeepsSourcesApartAndListsTheWorstFirst) {
  const double true_us = time_of("gemm", "m=8192,n=8192,k=8192").value * 1e6;
  const study::Validation validation =
      validate(fmt::format("source,chip,dtype,m,n,k,measured_us\n,h100-sxm5,bf16,8192,8192,8192,{}\n"
                           "aic-nccl,h100-sxm5,bf16,8192,8192,8192,{}\n,nonesuch,bf16,1,1,1,5\n",
                           true_us, 2 * true_us));
  ASSERT_EQ(validation.groups.size(), 2);
  EXPECT_NEAR(validation.groups[0].errors.mean, 0, 1e-12);
  EXPECT_NEAR(validation.groups[1].errors.bias, -0.5, 1e-12);
  EXPECT_EQ(validation.worst.at(0).where.line, 3);
  EXPECT_THAT(app::render(app::validate_report(validation), app::Format::Table),
              AllOf(HasSubstr("-50.0%"), HasSubstr("1 of the rows cannot run"), HasSubstr("t.csv:4")));
}

}  // namespace
}  // namespace tcosim::test
