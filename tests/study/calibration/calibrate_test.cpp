#include <cmath>
#include <random>

#include "helpers/command.hpp"
#include "tcosim/app/files/output_file.hpp"
#include "tcosim/study/calibration/least_squares.hpp"

namespace tcosim::test {
namespace {

/// y = 3 + 0.5 x, but every fifth point is three times too large.
struct Line : study::FitProblem {
  void set(std::span<const double> given) override { values.assign(given.begin(), given.end()); }
  void choose(std::span<double> residuals) override { evaluate(residuals, std::nullopt); }
  void evaluate(std::span<double> residuals, std::optional<std::size_t> /*changed*/) override {
    for (int x = 0; x < std::ssize(residuals); ++x)
      residuals[x] = (values[0] + values[1] * x) / (3 + 0.5 * x) / (x % 5 == 2 ? 3 : 1) - 1;
  }

  std::vector<double> values;
};

TEST(LeastSquares, IgnoresOutliersAndKeepsToBoundsAndPriors) {
  Line line;
  const std::vector<double> weights(100, 1);
  std::vector<study::FitParameter> parameters{{20, 0.1, 100, 20}, {0.1, 0.01, 10, 0.1}, {7, 1, 10, 2}};
  EXPECT_THAT(study::sensitivities(line, parameters, 100),
              ElementsAre(testing::Gt(0.1), testing::Gt(0.1), 0));
  study::fit(line, parameters, weights);
  EXPECT_NEAR(parameters[0].value, 3, 0.03);
  EXPECT_NEAR(parameters[1].value, 0.5, 0.005);
  EXPECT_NEAR(parameters[2].value, 2, 0.2);

  parameters[1].high = 0.4;
  study::fit(line, parameters, weights);
  EXPECT_NEAR(parameters[1].value, 0.4, 1e-12);
}

/// GEMMs as `chip` runs them, in a table that names `shown` instead, with 2% of noise.
std::string measurements(const TempFolder& folder, const std::string& source, const std::string& chip,
                         const std::string& shown, int rows) {
  std::mt19937 random(1);
  std::string shapes = "source,chip,dtype,m,n,k\n";
  const auto side = [&] { return 16 << random() % 10; };
  for (int row = 0; row < rows; ++row)
    shapes += fmt::format("{},{},bf16,{},{},{}\n", source, chip, side() + row, side(), side());
  std::string table = "chip,dtype,m,n,k,measured_us,source\n";
  const Json predicted = ask("predict " + folder.write("shapes.csv", shapes));
  for (const Json& row : predicted["rows"])
    table += fmt::format(
        "{},bf16,{},{},{},{},{}\n", shown, row["m"].get<std::string>(), row["n"].get<std::string>(),
        row["k"].get<std::string>(),
        row["predicted_us"].get<double>() * (0.98 + 0.04 * static_cast<double>(random() % 100) / 100),
        source);
  return folder.write("measured.csv", table);
}

double value_of(const std::string& file, const std::string& key) {
  hardware::Chip fitted = hardware::load_chip({file}).chip;
  return hardware::chip_keys(fitted).find({key}).numeric().get().value_or(0);
}

TEST(Calibrate, RecoversAChipsConstantsAndWritesAFileThatRuns) {
  const TempFolder folder;
  folder.write("truth.yaml",
               "base: tpu-v6e\nlaunch: 4 us\ndram.efficiency: 0.65\ncore.matrix.efficiency: 0.6\n");
  const std::string table = measurements(folder, "scalesim", "truth.yaml", "my-card", 80);
  const std::string out = folder.path("mine.yaml");
  const Json result = ask("calibrate " + table + " --chip tpu-v6e --out " + out);
  const Json& group = result["groups"][0];
  EXPECT_EQ(group["rows_left_out"], 20);
  EXPECT_GT(group["left_out_error_before"], 0.25);
  EXPECT_LT(group["left_out_error"], 0.025);
  EXPECT_NEAR(value_of(out, "dram.efficiency"), 0.65, 0.04);
  EXPECT_NEAR(value_of(out, "core.matrix.efficiency"), 0.6, 0.03);
  EXPECT_NEAR(value_of(out, "launch"), 4e-6, 0.6e-6);
  EXPECT_EQ(value_of(out, "links.latency"), value_of("tpu-v6e", "links.latency"));

  EXPECT_EQ(call("calibrate " + table + " --chip tpu-v6e").out, read_file(out).text);
  EXPECT_LT(ask("validate " + table + " --chip " + out)["groups"][0]["mean_error"], 0.02);
  EXPECT_EQ(ask("kernel gemm --arg m=9,n=9,k=9 --chip " + out)["calibrated_on"], "mine");
  EXPECT_EQ(ask("cost --chip " + out)["tco_usd"], ask("cost --chip tpu-v6e")["tco_usd"]);
  expect_refusal("calibrate " + table + " --chip " + out + " --out " + out, 2,
                 "the chip that the fit starts from");
  expect_refusal("calibrate " + table + " --chip tpu-v6e --out " + table, 2, "would be overwritten");
}

TEST(Calibrate, InPlaceChangesOnlyTheMarkedValues) {
  const TempFolder folder;
  const auto write_files = [&](const std::string& host, const std::string& products) {
    folder.write("lib.yaml",
                 "routines: {name: x, for: gemm, schedule: {tile_m: 256, tile_n: 256, tile_k: 256, stages: "
                 "2}, code: {products: {fitted: " +
                     products + ", range: [0.1, 1]}}}\n");
    return folder.write(
        "bench.yaml",
        "\xEF\xBB\xBFhost: {fitted: '" + host +
            "', range: [1 us, 99 us]}  # Mine.\r\nlaunch: synchronous\r\nsoftware: lib.yaml\r\n");
  };
  folder.write("plain.yaml",
               "process: 7 nm\nclock: 1 GHz\ncores: 1\ndram: {type: hbm3, size: 16 GiB, bandwidth: 2 "
               "TB/s}\ncore:\n  style: systolic\n  matrix: {count: 1, rows: 128, cols: 128, rate.bf16: 1}\n"
               "  vector.lanes: 1024\n  scratchpad: {size: 8 MiB, bytes_per_cycle: 4096}\n  dma: "
               "{load_bytes_per_cycle: 2048, store_bytes_per_cycle: 2048}\n");
  write_files("30 us", "0.4");
  const std::string table = measurements(folder, "bench.yaml", "plain.yaml", "plain.yaml", 40);
  const std::string setup = write_files("2 us", "0.9");
  EXPECT_EQ(ask("calibrate --in-place " + table)["constants"].size(), 2);
  EXPECT_THAT(app::opening_of(setup),
              testing::MatchesRegex("\xEF\xBB\xBFhost: \\{fitted: '(29|30)[.0-9]* us', range: \\[1 us, 99 "
                                    "us\\]\\}  # Mine.\r\nlaunch: synchronous\r\nsoftware: lib.yaml\r\n"));
  EXPECT_NEAR(engine::load_software({folder.path("lib.yaml")}).routines[0].code.products, 0.4, 0.01);
}

TEST(Calibrate, InPlaceRewritesTheCatalogueOnlyOnRequest) {
  const TempFolder folder;
  const std::string table = measurements(folder, "scalesim", "tpu-v6e", "tpu-v6e", 80);
  const SourceFile shipped = open_source(CatalogueKind::Chip, {"tpu-v6e"});
  std::filesystem::create_directories(folder.path("models/chips"));
  const std::string copy = folder.write(shipped.name, shipped.text);
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path(""));
  expect_refusal("calibrate --in-place " + table, 2, "--catalogue");
  EXPECT_EQ(read_file(copy).text, shipped.text);
  EXPECT_EQ(call("calibrate --in-place --catalogue " + table).status, 0);
  EXPECT_NE(read_file(copy).text, shipped.text);
  std::filesystem::current_path(before);
}

TEST(Calibrate, AProblemsFastestSchedulesDecideTheFit) {
  const TempFolder folder;
  const auto write_software = [&](const std::string& products) {
    return folder.write("lib.yaml", "routines: {name: x, for: gemm, code: {products: {fitted: " + products +
                                        ", range: [0.1, 1]}}}\n");
  };
  folder.write("bench.yaml", "software: lib.yaml\n");
  write_software("0.4");
  const std::string heading = "source,chip,dtype,m,n,k,tile_m,tile_n,tile_k,stages,warps";
  std::vector<std::string> rows;
  for (int shape = 0; shape < 16; ++shape)
    for (const int tile : {128, 16, 32})
      rows.push_back(fmt::format("bench.yaml,a100-sxm4-80gb,bf16,{},2048,512,{},{},32,3,4",
                                 2048 + 128 * shape, tile, tile));
  std::string shapes = heading + "\n";
  for (const std::string& row : rows) shapes += row + "\n";
  const Json predicted = ask("predict " + folder.write("shapes.csv", shapes))["rows"];
  // The small tiles, which are most of the rows, take twice as long as any constant can explain.
  std::string table = heading + ",measured_us\n";
  for (std::size_t i = 0; i < rows.size(); ++i)
    table +=
        fmt::format("{},{}\n", rows[i], predicted[i]["predicted_us"].get<double>() * (i % 3 == 0 ? 1 : 2));
  const std::string software = write_software("0.9");
  ask("calibrate --in-place " + folder.write("measured.csv", table));
  EXPECT_NEAR(engine::load_software({software}).routines[0].code.products, 0.4, 0.02);
}

TEST(Calibrate, TooFewRowsAreAnError) {
  const TempFolder folder;
  expect_refusal("calibrate --chip tpu-v6e " + measurements(folder, "scalesim", "tpu-v6e", "tpu-v6e", 11), 2,
                 "at least 12 different shapes that can run, but there are 11");
  EXPECT_LE(ask("calibrate --chip tpu-v6e " +
                measurements(folder, "scalesim", "tpu-v6e", "tpu-v6e", 12))["constants"]
                .size(),
            3);
  std::string repeats = "chip,dtype,m,n,k,measured_us\n";
  for (int row = 0; row < 50; ++row) repeats += "t4,fp16,64,64,64,9\nl4,fp16,64,64,64,9\n";
  const std::string table = folder.write("repeats.csv", repeats);
  expect_refusal("calibrate --chip t4 " + table, 2, "but there are 1");
  expect_refusal("calibrate --chip a40 " + table, 2, "none is of a40");
  expect_refusal("calibrate " + table, 2, "needs --chip");
}

TEST(Calibrate, RefusesRowsThatNoConstantsExplain) {
  std::string rows = "chip,dtype,m,n,k,measured_us\n";
  for (int i = 1; i <= 16; ++i) rows += fmt::format("h100-sxm5,bf16,{},4096,4096,{}\n", 256 * i, 0.015 * i);
  const TempFolder folder;
  expect_refusal("calibrate " + folder.write("ms.csv", rows) + " --chip h100-sxm5", 2, "in microseconds");
}

}  // namespace
}  // namespace tcosim::test
