// The catalogue's studies against the TPU papers. Where they disagree, a test bounds the
// difference, and docs/studies.md gives the cause.

#include <cmath>
#include <map>

#include "helpers/command.hpp"

namespace tcosim::test {
namespace {

using Names = std::vector<std::string>;

const Names applications{"MLP0", "MLP1", "CNN0", "CNN1", "RNN0", "RNN1", "BERT0", "BERT1"};

auto within(double share, double figure) { return testing::DoubleNear(figure, share * figure); }

/// Matches a figure that is no further from the paper's, as a ratio either way, than our known figure is
/// after it moves 10% further off. So coming closer to the paper always passes.
auto differs(double paper, double ours) {
  const double ratio = ours > paper ? 1.1 * ours / paper : paper / (0.9 * ours);
  return AllOf(testing::Ge(paper / ratio), testing::Le(paper * ratio));
}

/// A study's rows for each workload and design.
class Rows {
 public:
  explicit Rows(const std::string& study) : result_(ask("sweep " + study)) {
    EXPECT_EQ(result_["infeasible"], Json::array());
    for (const Json& row : result_["workloads"]) rows_[{row["workload"], row["design"]}] = row;
  }

  double at(const std::string& workload, const std::string& design, const std::string& field = "perf") const {
    return rows_.at({workload, design}).at(field);
  }

  /// The geometric mean, over these workloads, of a design's figure over the baseline's.
  double gain(const Names& workloads, const std::string& design, const std::string& field = "perf") const {
    double logs = 0;
    for (const std::string& workload : workloads)
      logs += std::log(at(workload, design, field) / at(workload, result_["baseline"], field));
    return std::exp(logs / static_cast<double>(workloads.size()));
  }

 private:
  Json result_;
  std::map<std::pair<std::string, std::string>, Json> rows_;
};

double time_of(const std::string& model_and_flags) {
  return ask("run --chips 1 --software ideal --model stand-in-" + model_and_flags)["time_us"];
}

double top_per_second(const std::string& model, double samples_per_second) {
  return 2 * ask("inspect " + model)["macs"].get<double>() * samples_per_second / 1e12;
}

TEST(Papers, StandInsHaveThePublishedSizes) {
  struct Published {
    std::string name;
    double weights;
    double batch;
    double uses_of_each_weight;
  };
  for (const auto& [name, weights, batch, uses] : {Published{"mlp0", 20e6, 200, 200},
                                                   {"mlp1", 5e6, 168, 168},
                                                   {"lstm0", 52e6, 64, 64},
                                                   {"lstm1", 34e6, 96, 96},
                                                   {"cnn0", 8e6, 8, 2888},
                                                   {"cnn1", 100e6, 32, 1750}}) {
    const Json model = ask("inspect stand-in-" + name);
    EXPECT_THAT(model["weight_bytes"].get<double>(), within(0.01, weights)) << name;
    EXPECT_THAT(model["macs"].get<double>() * batch / weights, within(0.04, uses)) << name;
  }
  for (const auto& [name, bytes] :
       std::map<std::string, double>{{"rnn0", 100e6}, {"rnn1", 120e6}, {"bert0", 189e6}, {"bert1", 93e6}})
    EXPECT_THAT(ask("inspect stand-in-" + name)["weight_bytes"].get<double>(), within(0.04, bytes)) << name;
}

TEST(Papers, TpuV1WantsBandwidthAndNeitherClockNorALargerArray) {
  const Rows rows("tpu-v1-what-ifs");
  const Names all{"MLP0", "MLP1", "LSTM0", "LSTM1", "CNN0", "CNN1"};
  // By each kind's share of Google's load.
  const auto weighted = [&](const std::string& design) {
    double sum = 0;
    for (const std::string& name : all)
      sum += rows.gain({name}, design) * (name.starts_with("MLP") ? 61 : name.starts_with("LSTM") ? 29 : 5);
    return sum / 190;
  };
  EXPECT_THAT(weighted("bandwidth-x4"), within(0.15, 3));
  EXPECT_LT(rows.gain({"CNN0", "CNN1"}, "bandwidth-x4"), 1.4);
  EXPECT_THAT(weighted("clock-x1.5"), within(0.06, 1));
  EXPECT_THAT(weighted("array-512"), AllOf(testing::Gt(0.8), testing::Lt(1)));
  EXPECT_THAT(weighted("gddr5"), within(0.1, 3.9));
  EXPECT_THAT(rows.gain(all, "gddr5"), within(0.1, 2.6));
  EXPECT_THAT(weighted("gddr5-clock-x1.5"), differs(3.9, 4.59));
  EXPECT_THAT(rows.gain(all, "gddr5-clock-x1.5"), differs(2.9, 3.42));

  const auto achieved = [&](const std::string& workload, const std::string& model) {
    return top_per_second("stand-in-" + model, rows.at(workload, "tpu-v1"));
  };
  EXPECT_THAT(achieved("MLP0", "mlp0"), within(0.2, 12.3));
  EXPECT_THAT(achieved("LSTM0", "lstm0"), within(0.2, 3.7));
  EXPECT_THAT(achieved("MLP1", "mlp1"), differs(9.7, 6.7));
  EXPECT_THAT(achieved("LSTM1", "lstm1"), differs(2.8, 4.4));
  EXPECT_THAT(achieved("CNN0", "cnn0"), differs(86, 45));
  EXPECT_THAT(achieved("CNN1", "cnn1"), differs(14.1, 42));
}

// No study can hold this design, whose clock is beyond its process.
TEST(Papers, FourTimesTpuV1sClockHelpsOnlyConvolutions) {
  const auto gain = [](const std::string& run) {
    return time_of(run + " --chip tpu-v1") / time_of(run + " --chip tpu-v1 --set clock=2800MHz");
  };
  EXPECT_THAT(gain("mlp0 --arg batch=200"), within(0.1, 1));
  EXPECT_THAT(gain("lstm0 --arg batch=64"), within(0.1, 1));
  EXPECT_THAT(gain("cnn0 --arg batch=8"), within(0.25, 2));
}

TEST(Papers, TpuV4iDoesMoreForEachWattThanTpuV3) {
  const Rows rows("tpu-v4i-by-power");
  const std::string each_watt = "perf_per_system_watt";
  EXPECT_THAT(rows.gain(applications, "tpu-v4i"), within(0.25, 1));
  EXPECT_THAT(rows.gain(applications, "tpu-v4i", each_watt), within(0.3, 2.3));
  EXPECT_THAT(1 / rows.gain(applications, "tpu-v2"), differs(1.9, 2.21));

  EXPECT_THAT(rows.at("ResNet-50", "tpu-v4i") / rows.at("ResNet-50 int8", "t4"), differs(1.6, 2.03));
  EXPECT_THAT(rows.at("ResNet-50", "tpu-v4i", each_watt) / rows.at("ResNet-50 int8", "t4", each_watt),
              differs(1, 1.29));
  EXPECT_THAT(rows.at("NMT", "tpu-v4i", each_watt) / rows.at("NMT fp16", "t4", each_watt),
              differs(1.3, 2.61));
}

TEST(Papers, SpeedRisesWithCommonMemory) {
  const Rows rows("common-memory");
  const Names mlperf{"ResNet-50", "NMT"};
  const auto speed = [&](const Names& workloads, int mebibytes) {
    return rows.gain(workloads, fmt::format("smaller on_chip.size={} MiB", mebibytes));
  };
  EXPECT_THAT(speed(applications, 0), differs(0.69, 0.82));
  for (const auto& [size, paper] : {std::pair{16, 0.82}, {72, 0.90}, {112, 0.98}})
    EXPECT_THAT(speed(applications, size), within(0.1, paper)) << size;
  EXPECT_THAT(speed(mlperf, 0), differs(0.76, 0.6));
  EXPECT_THAT(speed(mlperf, 16), differs(0.87, 0.69));
  EXPECT_THAT(speed(mlperf, 72), within(0.1, 0.97));
  for (const auto& [less, more] : {std::pair{0, 16}, {16, 72}, {72, 112}})
    EXPECT_LT(speed(applications, less), 1.01 * speed(applications, more)) << less;

  EXPECT_THAT(1 / speed({"RNN1"}, 0), differs(2.22, 1.91));
  EXPECT_THAT(1 / speed({"BERT0"}, 0), differs(1.85, 1.01));
  EXPECT_THAT(1 / speed({"BERT1"}, 0), differs(1.71, 1.01));
}

TEST(Papers, FourSmallArraysBeatOneLargeOne) {
  const Rows rows("array-size");
  EXPECT_THAT(rows.gain({"ResNet-50"}, "4x128"), within(0.15, 1.6));
  EXPECT_THAT(rows.gain({"CNN0", "CNN1"}, "4x128"), AllOf(testing::Gt(1), differs(1.6, 1.06)));
  // The paper's arrays are 37 to 48% busy at 128, and 38 to 52% at 64.
  EXPECT_THAT(rows.at("ResNet-50", "16x64") / rows.at("ResNet-50", "4x128"),
              AllOf(testing::Gt(1), within(0.1, 45 / 42.5)));
  EXPECT_THAT(top_per_second("resnet-50", rows.at("ResNet-50", "4x128")) / 137.6, differs(0.48, 0.68));
}

}  // namespace
}  // namespace tcosim::test
