#include <fmt/ranges.h>

#include "helpers/job.hpp"
#include "tcosim/system/serving/host.hpp"
#include "tcosim/system/serving/replay.hpp"

namespace tcosim::test {
namespace {

using Requests = std::vector<workload::Request>;

/// A server whose every iteration takes a second, and all else next to nothing.
class Iterations : public testing::Test {
 protected:
  /// When each request got its first and last token.
  std::string times(const std::string& server, const Requests& requests) {
    const workload::Job work =
        job(keys + ",usable_memory=1,software=" +
            folder_.write("s.yaml", "server: {each_step: 1 s, chunk_tokens: 100" + server + "}\n"));
    const system::Devices devices = system::devices_for(work, chip("h100-sxm5", changes));
    std::deque<system::Replica> replicas;
    std::vector<system::Replicas> pools;
    pools.reserve(roles.size());
    for (const auto& [role, count] : roles)
      pools.push_back({&replicas.emplace_back(work, plan, devices[0]->runner, role), count});
    system::RequestStream stream = system::stream_of(requests, requests.size());
    if (!blocks.empty()) stream.prefix = [&](std::size_t i) { return system::Prefix{blocks[i], 100}; };
    std::vector<std::string> texts(requests.size());
    const auto report = [&](const system::Served& served) {
      texts[served.id] =
          fmt::format("{:.0f}-{:.0f} ", std::floor(served.first.value), std::floor(served.last.value));
    };
    done = system::replay(pools, stream, report, options).or_throw().back();
    return fmt::format("{}", fmt::join(texts, ""));
  }

  /// Leaves the cache room for so many tokens of 32 KiB, while two requests of this prompt run.
  void hold_tokens(double tokens, std::int64_t prompt) {
    keys = fmt::format("model=llama-3.2-1b,prompt_tokens={}", prompt);
    const workload::Job work = job(keys + ",chunk_tokens=100");
    const system::Devices devices = system::devices_for(work, chip("h100-sxm5"));
    const system::Replica replica(work, {}, devices[0]->runner, system::Role::Both);
    changes = fmt::format("dram.visible=1,dram.size={:.0f} B",
                          replica.memory().use(Bytes{tokens * 32768}, 2).total().value);
  }

  std::string keys = "model=llama-3.2-1b";
  std::string changes;
  workload::Mesh plan;
  std::vector<std::pair<system::Role, std::int64_t>> roles{{system::Role::Both, 1}};
  std::vector<std::vector<std::uint64_t>> blocks;
  system::ReplayOptions options;
  system::Replay done;

 private:
  TempFolder folder_;
};

TEST_F(Iterations, PromptsFillWhatAnswersLeave) {
  // The second prompt gets 50 tokens, then 99 beside the first's answer, and then its last one.
  const Requests requests{{Seconds{0}, 50, 4}, {Seconds{0}, 150, 2}, {Seconds{20}, 10, 1}};
  EXPECT_EQ(times("", requests), "1-4 3-4 21-21 ");
  EXPECT_EQ(times(", mixes_phases: false", requests), "1-5 2-3 21-21 ");
  EXPECT_EQ(times(", most_requests: 1", requests), "1-4 6-7 21-21 ");
}

TEST_F(Iterations, APromptThatIsNotSplitWaitsForAnIterationWithRoom) {
  const Requests requests(3, {Seconds{0}, 60, 1});
  EXPECT_EQ(times("", requests), "1-1 2-2 2-2 ");
  EXPECT_EQ(times(", splits_prompts: false", requests), "1-1 2-2 3-3 ");
}

TEST_F(Iterations, EachPolicyAdmitsByItsOwnRule) {
  hold_tokens(401, 50);
  const Requests requests(2, {Seconds{0}, 50, 250});
  // Two whole requests take 600 tokens.
  EXPECT_EQ(times(", admission: whole_answer", requests), "1-250 251-500 ");
  EXPECT_EQ(done.counts.preemptions, 0);
  // Both have 200 tokens at 150 s, and the second is preempted. At 250 s it prefills those again in two
  // iterations, which yields its token 151.
  EXPECT_EQ(times(", admission: prompt", requests), "1-250 1-351 ");
  EXPECT_EQ(done.counts.preemptions, 1);
  // 100 tokens of prompts and 70% of 500 of answers are too many.
  EXPECT_EQ(times(", admission: estimate", requests), "1-250 251-500 ");
  hold_tokens(451, 50);
  EXPECT_THAT(times(", admission: estimate", requests), testing::StartsWith("1-250 1-"));
}

TEST_F(Iterations, ARequestTakesWholePages) {
  hold_tokens(100, 33);
  const Requests requests(2, {Seconds{0}, 33, 2});
  EXPECT_EQ(times(", block_tokens: 16", requests), "1-2 1-2 ");
  EXPECT_EQ(times(", block_tokens: 32", requests), "1-2 3-4 ");
}

TEST_F(Iterations, ARequestThatCannotFitAloneIsInfeasible) {
  hold_tokens(100, 50);
  EXPECT_THAT(failure_of<InfeasibleError>([&] { times("", {{Seconds{0}, 50, 2}, {Seconds{9}, 50, 950}}); }),
              HasSubstr("a request of 1,000 tokens"));
}

TEST_F(Iterations, SharedBlocksAreComputedAndStoredOnce) {
  blocks = {{1, 2, 3}, {1, 2, 3}, {1, 7, 8}};
  const Requests requests{{Seconds{0}, 310, 9}, {Seconds{5.5}, 310, 2}, {Seconds{20}, 310, 1}};
  EXPECT_EQ(times("", requests), "4-12 7-8 23-23 ");
  EXPECT_EQ(done.counts.cached_tokens, 400);
  EXPECT_NEAR(done.counts.peak.state.value / 32768, 300 + 14 + 12, 2);
  EXPECT_EQ(times(", caches_prefixes: false", requests), "4-12 10-11 24-24 ");
}

TEST_F(Iterations, UnusedBlocksAreEvictedFromTheirEndOldestFirst) {
  hold_tokens(530, 310);
  blocks = {{1, 2, 3}, {4, 5, 6}, {1, 2, 3}};
  // The second prompt leaves room for two of the first's blocks.
  EXPECT_EQ(times("", {{Seconds{0}, 310, 1}, {Seconds{10}, 310, 1}, {Seconds{20}, 310, 1}}),
            "4-4 14-14 22-22 ");
}

TEST_F(Iterations, AnArrivalEndsARunOfLikeOnes) {
  // The second prompt joins the iteration that starts at 31 s, unless that one has been scheduled already.
  const Requests requests{{Seconds{0}, 10, 100}, {Seconds{30.5}, 10, 20}};
  EXPECT_EQ(times("", requests), "1-100 32-51 ");
  EXPECT_EQ(times(", overlaps_scheduling: true", requests), "1-100 33-52 ");
}

TEST_F(Iterations, AClosedLoopStartsAtOnceAndPassesTheFrontEndInTurn) {
  options.clients = 2;
  const Requests requests(4, {Seconds{0}, 10, 5});
  EXPECT_EQ(times("", requests), "1-5 1-5 6-10 6-10 ");
  EXPECT_EQ(times(", each_arrival: 2 s", requests), "3-7 5-9 10-14 12-16 ");
}

TEST_F(Iterations, RequestsGoToTheLeastLoadedReplica) {
  roles[0].second = 2;
  // In turn, the third would wait for the first.
  EXPECT_EQ(times(", most_requests: 1", {{Seconds{0}, 10, 50}, {Seconds{0}, 10, 2}, {Seconds{5}, 10, 2}}),
            "1-50 1-2 6-7 ");
}

TEST_F(Iterations, RanksHoldPromptsUntilEachHasOne) {
  keys = "model=qwen3-30b-a3b";
  plan.expert = 2;
  const Requests requests{{Seconds{0}, 10, 30}, {Seconds{3.5}, 10, 1}, {Seconds{7.5}, 10, 1}};
  EXPECT_EQ(times(", routing: round_robin", requests), "1-30 5-5 9-9 ");
  EXPECT_EQ(times(", routing: round_robin, hold_prompts: 10", requests), "1-30 9-9 9-9 ");
  EXPECT_EQ(times(", routing: round_robin, hold_prompts: 2", requests), "1-30 7-7 11-11 ");
}

TEST_F(Iterations, APrefillPoolSharesOneQueueAndHandsOver) {
  roles = {{system::Role::Prefill, 2}, {system::Role::Decode, 1}};
  options.handover = {Seconds{10}, [](std::int64_t) { return Seconds{}; }};
  // The second replica takes all three short prompts while the first has the long one.
  EXPECT_EQ(
      times("", {{Seconds{0}, 900, 3}, {Seconds{0}, 100, 1}, {Seconds{0}, 100, 1}, {Seconds{0}, 100, 1}}),
      "19-21 1-1 2-2 3-3 ");
}

TEST_F(Iterations, TooManyAreRefusedLongBeforeTheyHaveRun) {
  // Each takes 10,000 iterations of 100 tokens, so all would take 1,000,000,000.
  const Requests requests(100'000, {Seconds{0}, 1'000'000, 1});
  EXPECT_THAT(failure_of([&] { times("", requests); }), HasSubstr("at the pace of the first"));
}

TEST(Host, BatchesArePaddedToTheirGraphs) {
  const engine::Server vllm{.graph_requests = 512,
                            .graph_tokens = 512,
                            .graph_step = 8,
                            .graph_coarse_from = 256,
                            .graph_coarse_step = 16};
  for (const auto& [decodes, padded] :
       {std::pair{1.0, 1}, {3, 4}, {5, 8}, {9, 16}, {250, 256}, {257, 272}, {513, 513}})
    EXPECT_EQ(decodes + system::graph_padding(vllm, {.decodes = decodes}), padded);
  EXPECT_EQ(system::graph_padding(vllm, {.decodes = 3, .prefills = 1, .new_tokens = 32}), 5);
}

TEST(Host, TheChipWaitsOnlyForWhatItsOwnWorkDoesNotHide) {
  engine::Server server{.graph_tokens = 512, .each_eager_launch = Seconds{1}, .scheduling = Seconds{7}};
  const system::DeviceWork work{Seconds{10}, 100, 8};
  const auto wait = [&](double prompt) {
    return system::host_wait(server, {.decodes = 1, .prefills = prompt > 0 ? 1.0 : 0.0, .new_tokens = prompt},
                             work)
        .value;
  };
  // One graph, 16 pieces, and 100 kernels.
  EXPECT_THAT((std::array{wait(0), wait(100), wait(1000)}), testing::ElementsAre(7, 7 + 6, 7 + 90));
  server.overlaps_scheduling = true;
  EXPECT_THAT((std::array{wait(0), wait(100), wait(1000)}), testing::ElementsAre(0, 13, 97));
}

}  // namespace
}  // namespace tcosim::test
