#include "helpers/job.hpp"
#include "tcosim/workload/traces/trace.hpp"

namespace tcosim::test {
namespace {

workload::TraceFile trace_in(const std::string& text, const workload::TraceFormat& format = {}) {
  const TempFolder folder;
  return workload::read_trace(folder.write("t.json", text), format);
}

TEST(BenchResult, GivesItsLengthsAtItsRateWithoutFailedRequests) {
  const workload::TraceFile trace = trace_in(
      "{\n \"request_rate\": 4.0,\n \"input_lens\": [10, 20, 30, 40],\n \"output_lens\": [1, 0, 3, 5]\n}");
  ASSERT_EQ(trace.requests.size(), 3);
  EXPECT_EQ(trace.requests[1].prompt_tokens, 30);
  EXPECT_DOUBLE_EQ(trace.requests.back().arrival.value, 0.5);
  EXPECT_FALSE(trace.concurrency);
}

TEST(BenchResult, TakesPythonsNumbersWhereverTheyStandAndLeavesAnswersAlone) {
  for (const std::string more :
       {R"("request_rate":Infinity)", R"("request_rate" :  Infinity, "ttfts": [NaN, -Infinity])",
        R"("generated_texts": ["Limit: Infinity", "a \": Infinity\\"], "request_rate": Infinity)"}) {
    const workload::TraceFile trace =
        trace_in(R"({"input_lens": [10, 20], "output_lens": [1, 2], )" + more + "}");
    ASSERT_EQ(trace.requests.size(), 2) << more;
    EXPECT_EQ(trace.requests.back().arrival.value, 0) << more;
  }
}

TEST(BenchResult, StartTimesAreTheArrivals) {
  const workload::TraceFile trace = trace_in(
      R"({"request_rate": 9, "input_lens": [1, 2], "output_lens": [1, 1], "start_times": [503.5, 500]})");
  EXPECT_EQ(trace.requests.front().prompt_tokens, 2);
  EXPECT_EQ(trace.requests.back().arrival.value, 3.5);
}

TEST(BenchResult, AClosedLoopWithoutDetailsRunsAsOne) {
  const TempFolder folder;
  const std::string file =
      folder.write("r.json", R"({"request_rate": Infinity, "max_concurrency": 4, "completed": 40,
      "total_input_tokens": 4000, "total_output_tokens": 800, "request_goodput": null})");
  const Deployed run("h100-sxm5", "model=llama-3.2-1b,chips=1,trace=" + file);
  EXPECT_EQ(run->batch, 4);
  EXPECT_EQ(run->simulated, 40);
  EXPECT_NEAR(run->perf / run->requests_per_second, 20, 1e-9);
}

TEST(BenchResult, BadFilesSayWhy) {
  const std::string good = R"({"input_lens": [1], "output_lens": [1]})";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"({"input_lens": [1, 2], "output_lens": [1]})", "lists of one length"},
           {R"({"input_lens": [1], "output_lens": ["x"]})",
            "'output_lens' must be a number from 0 to 16777216,"},
           {R"({"input_lens": [1], "output_lens": [0]})", "no request of this run succeeded"},
           {R"({"completed": 2, "total_input_tokens": 8})", "has no 'total_output_tokens'"},
           {fmt::format("{0}\n{0:.20}", good), "t.json:2:1"},
           {fmt::format("{0}\n{0}", good), "the results of 2 runs"}})
    EXPECT_THAT(failure_of([&, &own = text] { trace_in(own); }), HasSubstr(cause));
}

TEST(PrefixBlocks, AreTheSameOnlyAfterTheSamePrefixAndFollowTheirRequests) {
  for (const char* text :
       {R"({"timestamp": 9000, "input_length": 1100, "output_length": 1, "hash_ids": [1, 2, 3]}
{"timestamp": 0, "input_length": 1024, "output_length": 1, "hash_ids": [7, 2]}
{"timestamp": 5000, "input_length": 1500, "output_length": 1, "hash_ids": [1, 2, 4]})",
        "timestamp,input_length,output_length,hash_ids\n9000,1100,1,\"[1, 2, 3]\"\n0,1024,1,\"[7, "
        "2]\"\n5000,1500,1,1 2 4\n"}) {
    const workload::TraceFile trace = trace_in(text);
    const workload::PrefixBlocks& blocks = *trace.requests.blocks();
    EXPECT_EQ(blocks.tokens(), 512);
    EXPECT_TRUE(std::ranges::equal(blocks.of(1), blocks.of(2)));
    EXPECT_NE(blocks.of(0)[1], blocks.of(1)[1]);
    EXPECT_DOUBLE_EQ(blocks.mean_shared_tokens(), 1024.0 / 3);
  }
}

TEST(PrefixBlocks, ASizeThatFitsNoPowerOfTwoMustBeGiven) {
  const std::string text = R"({"input_length": 700, "output_length": 1, "hash_ids": [1, 2, 3, 4, 5, 6, 7]})";
  EXPECT_THAT(failure_of([&] { trace_in(text); }), HasSubstr("trace_block_tokens"));
  EXPECT_EQ(trace_in(text, {.block_tokens = 100}).requests.blocks()->of(0).size(), 7);
}

}  // namespace
}  // namespace tcosim::test
