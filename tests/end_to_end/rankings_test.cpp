#include <algorithm>

#include "helpers/command.hpp"

namespace tcosim::test {
namespace {

// Whether a ranking compares like with like, and says what its winner rests on.

constexpr const char* tight_work = "{model: llama-3.2-1b, chips: 1, slo: {ttft: 1 s, tpot: 5 ms}}";

std::string ranking_file(const TempFolder& folder, const std::string& workload, const std::string& designs,
                         const std::string& more = "") {
  return folder.write("study.yaml", "workloads: [" + workload + "]\ndesigns: " + designs + "\n" + more);
}

Json ranked(const std::string& workload, const std::string& designs, const std::string& more = "") {
  const TempFolder folder;
  return ask("sweep " + ranking_file(folder, workload, designs, more));
}

Json row_with(const Json& rows, const std::string& field, const std::string& value) {
  for (const Json& row : rows)
    if (row[field] == value) return row;
  throw std::runtime_error("no row for " + value);
}

TEST(Rent, AChipThatCanOnlyBeRentedIsBuiltOnceItChanges) {
  const Json unchanged = ask("cost --chip tpu-v6e");
  EXPECT_EQ(unchanged["payment"], "rented");
  EXPECT_NEAR(unchanged["tco_usd"].get<double>(), 1.22 * 3 * 8760, 0.01);
  for (const std::string same : {"cores=1", "name=mine", "launch=1us", "maturity.share=0.5"})
    EXPECT_EQ(ask("cost --chip tpu-v6e --set " + same)["tco_usd"], unchanged["tco_usd"]) << same;
  for (const std::string other : {"volume=500000", "clock=1GHz", "host.price=1USD", "nre=1e8USD"})
    EXPECT_EQ(ask("cost --chip tpu-v6e --set " + other)["payment"], "built") << other;
  // A rent of one's own is by the hour, as for any chip, while the list's is reserved.
  const std::string site = "cost --chip tpu-v6e --datacenter colocation";
  EXPECT_NEAR(
      ask(site + " --set rent=1.22USD/h")["tco_usd"].get<double>() / ask(site)["tco_usd"].get<double>(), 0.7,
      1e-9);
}

TEST(Rent, BothSidesAndAllDesignsOfAnEntryArePaidForAlike) {
  const std::string work = "whatif --chip tpu-v6e --model llama-3.2-1b --arg chips=1,batch=8 --set ";
  for (const auto& [change, payment] : {std::pair{"host.price=6000USD", "built"},
                                        {"workload.batch=16", "rented"},
                                        {"volume=1000", "built"}}) {
    const Json answer = ask(work + change);
    EXPECT_EQ(answer["baseline"]["payment"], payment) << change;
    EXPECT_EQ(answer["changed"]["payment"], payment) << change;
  }
  const Json ranking = ranked("{model: llama-3.2-1b, chips: 1, batch: 8}",
                              "[{chip: tpu-v6e, vary: {host.price: [12000 USD, 6000 USD]}}]")["ranking"];
  ASSERT_EQ(ranking.size(), 2);
  for (const Json& row : ranking) EXPECT_EQ(row["payment"], "built");
}

TEST(Rent, AChangedRentalIsNotSetAgainstAVendorsPrice) {
  const std::string command =
      "whatif --chip h100-sxm5 --versus tpu-v6e --model llama-3.2-1b --arg chips=1,batch=8 --set cores=2";
  const Json answer = ask(command);
  EXPECT_EQ(answer["baseline"]["payment"], "built");
  EXPECT_EQ(answer["changed"]["payment"], "built");
  EXPECT_THAT(answer["notes"].dump(), HasSubstr("can be rented only as it is"));
}

TEST(Rent, ALowerRentIsSurelyCheaper) {
  const Json answer =
      ask("whatif --chip tpu-v6e --model llama-3.2-1b --arg chips=1,batch=8 --set rent=0.5USD/h");
  EXPECT_EQ(answer["cheaper_probability"], 1);
  EXPECT_THAT(answer["verdict"].get<std::string>(), testing::Not(HasSubstr("list price")));
}

TEST(Replays, ARateClaimedUnderALooseTargetHoldsForLong) {
  const std::string work =
      "run --chip h100-sxm5 --model llama-3-8b --chips 1 --arg "
      "prompt_tokens=2048,output_tokens=16,chunk_tokens=2048,slo.tpot=200ms";
  const double claimed = ask(work + ",slo.ttft=30s")["requests_per_s"];
  const Json lasting = ask(work + ",slo.ttft=30s,requests=100000,rate=" + std::to_string(claimed));
  EXPECT_LT(lasting["ttft_p99_ms"], 30'000);
  EXPECT_NEAR(ask(work)["requests_per_s"].get<double>() / claimed, 1, 0.01);
}

TEST(Replays, ADesignJustBehindTheLeadersGetsItsReplayToo) {
  const Json ranking = ranked(
      tight_work,
      "[{chip: h100-sxm5, vary: {rent: [1 USD/h, 1.01 USD/h, 1.02 USD/h, 1.03 USD/h]}}, {chip: h100-sxm5, "
      "name: second, set: {rent: 1.05 USD/h}}, {chip: h100-sxm5, name: third, set: {rent: 1.1 USD/h}}]")
      ["ranking"];
  EXPECT_EQ(row_with(ranking, "design", "third")["replayed"], true);
}

TEST(Replays, TheLeadersAndTheBaselineAreReplayedAndStored) {
  const TempFolder folder;
  const std::string study = ranking_file(folder, tight_work,
                                         "[a100-sxm4-80gb, {chip: tpu-v5p, vary: {dram.bandwidth: [1000 "
                                         "GB/s, 1300 GB/s, 1600 GB/s, 2000 GB/s, 2400 GB/s, 2700 GB/s]}}]");
  const std::string out = folder.path("out");
  const Json result = ask("sweep " + study + " --out " + out);
  const Json& ranking = result["ranking"];
  EXPECT_EQ(result["evaluated"], 7);
  for (const int place : {0, 1, 2}) EXPECT_EQ(ranking[place]["replayed"], true);
  EXPECT_EQ(row_with(ranking, "design", "a100-sxm4-80gb")["replayed"], true);
  EXPECT_TRUE(std::ranges::any_of(ranking, [](const Json& row) { return row["replayed"] == false; }));
  for (std::size_t place = 0; place < ranking.size(); ++place)
    EXPECT_EQ(ask("export " + out + " " + std::to_string(place + 1))["design"], ranking[place]["design"]);
  const Json again = ask("sweep " + study + " --out " + out);
  EXPECT_EQ(again["evaluated"], 0);
  EXPECT_EQ(again["ranking"], ranking);

  const Json run =
      ask("run --chip a100-sxm4-80gb --model llama-3.2-1b --chips 1 --arg slo.ttft=1s,slo.tokens_per_s=200");
  EXPECT_GT(run["simulated_requests"], 0);
  EXPECT_NEAR(run["tokens_per_s"].get<double>() /
                  row_with(ranking, "design", "a100-sxm4-80gb")["capacity"].get<double>(),
              1, 1e-9);
}

TEST(Replays, ATargetThatOnlyAnIdleReplicaMeetsIsMissed) {
  const std::string work =
      "run --chip h100-sxm5 --model llama-3-8b --chips 1 --arg prompt_tokens=8000,output_tokens=8,";
  const Json alone = ask(work + "batch=1");
  expect_refusal(work + "slo.tpot=" + std::to_string(alone["tpot_ms"].get<double>() * 1.01) + "ms", 3,
                 "idle over 90% of the time");
}

TEST(Software, MaturitySlowsKernelsButNotTheLinks) {
  const auto times = [](const std::string& share) {
    const Json run =
        ask("run --chip h100-sxm5 --model llama-3-8b --chips 2 --arg "
            "batch=1,tensor_parallel=2,prompt_tokens=16 --set maturity.share=" +
            share);
    const Json& operators = run["operators"];
    return std::pair{row_with(operators, "name", "decode.output_head")["time_us"].get<double>(),
                     row_with(operators, "kernel", "all_reduce")["time_us"].get<double>()};
  };
  const auto [head, links] = times("0.85");
  const auto [slow_head, slow_links] = times("0.425");
  EXPECT_NEAR(slow_head / head, 2, 0.02);
  EXPECT_DOUBLE_EQ(slow_links, links);
}

TEST(Software, ANewDesignsBatchGrowsAsItMatures) {
  const auto capacity = [](const std::string& maturity) {
    return ranked(tight_work, "[{chip: h100-sxm5, set: {volume: 100000, maturity: {" + maturity +
                                  "}}}]")["ranking"][0]["capacity"]
        .get<double>();
  };
  const double young = capacity("share: 0.3, ceiling: 0.3");
  const double mature = capacity("share: 0.85");
  ASSERT_GT(mature / young, 1.1 * 0.85 / 0.3);
  // It matures within six months, and then has the mature design's batch.
  EXPECT_THAT(capacity("share: 0.3, gain: 10") / mature, AllOf(testing::Gt(0.8), testing::Lt(1.0)));
}

TEST(Formats, EachDesignTakesItsBest) {
  const auto in = [](const std::string& key) {
    return ranked("{model: llama-3-8b, chips: 1, prompt_tokens: 4000, batch: 32, " + key + "}",
                  "[b200, h200-sxm]")["ranking"];
  };
  const Json both = in("formats: [fp8, nvfp4]");
  for (const auto& [chip, format] : {std::pair{"b200", "nvfp4"}, {"h200-sxm", "fp8"}}) {
    EXPECT_EQ(row_with(both, "design", chip)["format"], format);
    EXPECT_EQ(row_with(both, "design", chip)["perf"],
              row_with(in(std::string("dtype: ") + format), "design", chip)["perf"]);
  }
  const TempFolder folder;
  expect_refusal("sweep " + ranking_file(folder, "{model: llama-3-8b, formats: [fp8, fp9]}", "[b200]"), 2,
                 "study.yaml:1:");
  expect_refusal("sweep " + ranking_file(folder, "{model: llama-3-8b, formats: [fp8], dtype: fp8}", "[b200]"),
                 2, "cannot both be given");
}

TEST(Grounds, NameWhatALeadRestsOnBesideTheChip) {
  const std::string work = "{model: llama-3.2-1b, chips: 1, batch: 1, prompt_tokens: 16}";
  const auto ground = [&](const std::string& changes, const std::string& name) {
    return row_with(
        ranked(work, "[h100-sxm5, {chip: h100-sxm5, name: other, set: {" + changes + "}}]")["lead_rests_on"],
        "ground", name);
  };
  for (const auto& [changes, name] : {std::pair{"host.price: 1000 USD", "host"},
                                      {"network.bandwidth: 1 GB/s", "network"},
                                      {"launch: 0.1 us", "launch"}}) {
    const Json found = ground(changes, name);
    EXPECT_GT(found["lead"], 1.02) << name;
    EXPECT_NEAR(found["lead_without"].get<double>(), 1, 0.02) << name;
  }
  const Json built = ground("volume: 1000000", "head start");
  EXPECT_NEAR(built["lead"].get<double>() / built["lead_without"].get<double>(), 1.3, 1e-9);
  const Json rent = row_with(ranked(work, "[tpu-v7x, h100-sxm5]")["lead_rests_on"], "ground", "rent");
  EXPECT_NEAR(rent["lead"].get<double>() / rent["lead_without"].get<double>(), 5.4 / 1.6, 1e-9);

  const Json format = ranked("{model: llama-3-8b, chips: 1, batch: 64, dtype: fp8}",
                             "[{chip: h100-sxm5, name: without, set: {core.matrix.rate.fp8: 0}}, h100-sxm5]");
  EXPECT_NEAR(row_with(format["lead_rests_on"], "ground", "format")["lead_without"].get<double>(), 1, 0.05);
}

TEST(Grounds, AWinnerAtTheEndOfARangeSaysSo) {
  const Json ends =
      ranked("{model: llama-3.2-1b, chips: 1, batch: 1, prompt_tokens: 16}",
             "[{chip: tpu-v5e, vary: {dram.bandwidth: [600 GB/s, 800 GB/s, 400 GB/s]}}]")["range_ends"];
  EXPECT_EQ(ends, Json::parse(R"([{"key": "dram.bandwidth", "value": "800 GB/s", "end": "top"}])"));
}

TEST(Uncertainty, WidensAtATargetAndWithTheDistanceFromWhatWasMeasured) {
  const auto width = [](const std::string& keys, const std::string& chip = "h100-sxm5") {
    const Json row =
        ranked("{model: llama-3-8b, chips: 1, " + keys + "}", "[{chip: " + chip + ", set: {rent: 2 USD/h}}]",
               "uncertainty: true")["ranking"][0];
    return std::log(row["perf_per_tco_p90"].get<double>() / row["perf_per_tco_p10"].get<double>());
  };
  const double usual = width("output_tokens: 1000, batch: 8");
  EXPECT_GT(width("output_tokens: 1000, arrivals: closed, slo.tpot: 8 ms"), 1.5 * usual);
  EXPECT_GT(width("output_tokens: 1000, batch: 2, prompt_tokens: 100000"), 1.15 * usual);
  EXPECT_GT(width("output_tokens: 1000, batch: 8", "gaudi3"), 1.5 * usual);
}

TEST(Uncertainty, DrawsABorrowedLaunchTime) {
  const auto has_launch = [](const std::string& changes) {
    const Json inputs = ranked("{model: llama-3.2-1b, chips: 1, batch: 1, prompt_tokens: 16}",
                               "[{chip: tpu-v6e, set: {rent: 1 USD/h, clock: 1 GHz" + changes + "}}]",
                               "uncertainty: true")["inputs"];
    return inputs.dump().find("launch time") != std::string::npos;
  };
  EXPECT_TRUE(has_launch(""));
  EXPECT_FALSE(has_launch(", launch: 1 us"));
}

TEST(Curve, FindsTheSpeedAtWhichTheWinnerChanges) {
  const TempFolder folder;
  const std::string work = "{model: llama-3.2-1b, chips: 1, arrivals: closed";
  const std::string designs =
      "[{chip: l40s, name: '<cheap>', set: {rent: 0.3 USD/h}}, {chip: h100-sxm5, name: fast, set: {rent: 2 "
      "USD/h}}]";
  const std::string plot = folder.path("curves.svg");
  const Json curve =
      ask("curve " + ranking_file(folder, work + "}", designs) + " --speeds 300,20,1e4 --plot " + plot);
  ASSERT_EQ(curve["crossovers"].size(), 1);
  const Json& crossover = curve["crossovers"][0];
  EXPECT_EQ(crossover["winner_below"], "<cheap>");
  for (const auto& [factor, winner] : {std::pair{0.85, "<cheap>"}, {1.15, "fast"}}) {
    const double speed = crossover["tokens_per_s_per_user"].get<double>() * factor;
    EXPECT_EQ(
        ranked(work + ", slo.tokens_per_s: " + std::to_string(speed) + "}", designs)["ranking"][0]["design"],
        winner);
  }
  for (const Json& point : curve["points"]) {
    expect_fields(point, "plan batch usd_per_million_tokens cheapest replayed");
    EXPECT_LE(point["tpot_ms"].get<double>(), 1e3 / point["tokens_per_s_per_user"].get<double>());
  }
  EXPECT_EQ(curve["infeasible"].back()["tokens_per_s_per_user"], 1e4);
  EXPECT_THAT(read_file(plot).text, AllOf(HasSubstr("&lt;cheap&gt;"), Not(HasSubstr("<cheap>"))));

  expect_refusal("curve " + ranking_file(folder, work + "}", designs) + " --speeds 0", 2, "--speeds");
  expect_refusal("curve " + ranking_file(folder, "{model: llama-3.2-1b, batch: 4}", designs), 2,
                 "pinned load");
  expect_refusal("curve " + ranking_file(folder, "{model: resnet-50}", designs), 2, "no speed for each user");
}

}  // namespace
}  // namespace tcosim::test
