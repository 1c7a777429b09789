#include "fuzz/readers.hpp"

#include <cmath>
#include <fstream>

#include <fmt/format.h>
#include <unistd.h>

#include "tcosim/engine/fast/engine.hpp"
#include "tcosim/engine/libraries/software.hpp"
#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/kernel/blocked/text.hpp"
#include "tcosim/kernel/lowered/text.hpp"
#include "tcosim/kernel/lowered/verify.hpp"
#include "tcosim/kernel/lowered/verify_target.hpp"
#include "tcosim/kernel/passes/lower.hpp"
#include "tcosim/kernel/triton/import.hpp"
#include "tcosim/study/calibration/kernel_table.hpp"
#include "tcosim/study/calibration/setup.hpp"
#include "tcosim/study/definition/study_set.hpp"
#include "tcosim/study/tco/datacenter.hpp"
#include "tcosim/workload/huggingface/hugging_face.hpp"
#include "tcosim/workload/import/network_yaml.hpp"
#include "tcosim/workload/import/scalesim.hpp"
#include "tcosim/workload/layers/transformer.hpp"
#include "tcosim/workload/onnx/import.hpp"
#include "tcosim/workload/traces/timestamp.hpp"
#include "tcosim/workload/traces/trace.hpp"

namespace tcosim::test {
namespace {

void require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error(what);
}

template <class Action>
bool is_accepted(Action action) {
  try {
    action();
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const Infeasible&) {
    return false;
  }
}

/// For bytes that several readers may take; throws if none does.
template <class... Actions>
void try_all(Actions... actions) {
  if ((static_cast<int>(is_accepted(actions)) + ...) == 0) throw InputError({}, "no reader takes it");
}

std::filesystem::path temporary_path(std::string_view name) {
  return std::filesystem::temp_directory_path() / fmt::format("tcosim-fuzz-{}-{}", getpid(), name);
}

/// For readers that want a path.
struct OnDisk {
  explicit OnDisk(const std::string& bytes, std::string_view name = "input") : path(temporary_path(name)) {
    std::ofstream(path, std::ios::binary) << bytes;
  }
  OnDisk(const OnDisk&) = delete;
  OnDisk& operator=(const OnDisk&) = delete;
  ~OnDisk() { unlink(path.c_str()); }

  std::filesystem::path path;
};

const std::array<hardware::Machine, 2>& machines() {
  static const std::array both{hardware::Silicon(hardware::load_chip({"tpu-v5e"})).machine,
                               hardware::Silicon(hardware::load_chip({"h100-sxm5"})).machine};
  return both;
}

/// What is printed must parse to the same.
template <class Parse, class Print>
void check_round_trip(const std::string& printed, Parse parse, Print print) {
  try {
    require(print(parse({"printed", printed})) == printed, "this changes as it is read again:\n" + printed);
  } catch (const InputError& error) {
    // Printing spells out what the file left implicit, which may pass a limit.
    require(error.summary().find("limit") != std::string::npos, error.what() + ("\n" + printed));
  }
}

void use_kernel(const kernel::Kernel& kernel) {
  check_round_trip(kernel::print_kernel(kernel), kernel::parse_kernel, kernel::print_kernel);
  for (const hardware::Machine& machine : machines())
    is_accepted([&] { kernel::lower(kernel, machine.chip, {}).or_throw(); });
}

void use_model(const workload::Model& model) {
  if (model.transformer) return require(model.transformer->layers() > 0, "it has no layers");
  for (const std::int64_t batch : {1, 8})
    for (const workload::OperatorGraph graph = model.network(batch).or_throw();
         const workload::Operator& op : graph.operators())
      require(std::isfinite(op.macs) && op.macs >= 0, op.name + " has no count of multiply-adds");
}

void use_chip(const SourceFile& file) {
  const hardware::Silicon silicon(hardware::parse_chip(file));
  require(std::isfinite(silicon.die_area.value) && std::isfinite(silicon.machine.tdp.value),
          "it has no area or rating");
}

void use_table(const SourceFile& file) {
  study::KernelTable table = study::parse_kernel_table(file);
  is_accepted([&] { study::read_measured(table); });
}

void use_trace(const std::string& bytes) {
  const workload::TraceFile trace = workload::read_trace(OnDisk(bytes).path);
  require(!trace.requests.empty(), "it has no request");
  require(std::isfinite(trace.requests.back().arrival.value), "its last request never arrives");
}

void read_tile(const std::string& bytes) { use_kernel(kernel::parse_kernel(source_from("k.tile", bytes))); }
void read_ttir(const std::string& bytes) { use_kernel(kernel::import_triton(source_from("k.ttir", bytes))); }
void read_cfg(const std::string& bytes) { use_chip(source_from("c.cfg", bytes)); }
void read_json(const std::string& bytes) {
  use_model(workload::parse_hugging_face(source_from("config.json", bytes)));
}

void read_family(const std::string& bytes) {
  use_model(workload::parse_hugging_face(source_from("config.json", R"({"model_type": "new"})"),
                                         {.family = {OnDisk(bytes).path.string()}}));
}

/// A file beside a config that has quantisation settings of its own, so that the two are merged.
void read_quantisation(const std::string& bytes) {
  const OnDisk beside(bytes, "hf_quant_config.json");
  const OnDisk config(R"({"model_type": "mixtral", "num_hidden_layers": 2,
                          "quantization_config": {"quant_method": "modelopt", "quant_algo": "FP8"}})",
                      "config.json");
  use_model(workload::parse_hugging_face(read_file(config.path)));
}

void read_lowered(const std::string& bytes) {
  const engine::Executable executable(kernel::parse_program(source_from("p.lowered", bytes)));
  const kernel::Program& program = executable.program();
  check_round_trip(kernel::print_program(program), kernel::parse_program,
                   [](const kernel::Program& again) { return kernel::print_program(again); });
  for (const hardware::Machine& machine : machines()) {
    is_accepted([&] {
      if (kernel::verify_target(program, machine.chip)) return;
      engine::Engine engine;
      if (engine.bind(executable, machine, machine.chip.compute.clock, program.signature.bind({}))) return;
      const double cycles = engine.execute({}).cycles;
      require(std::isfinite(cycles) && cycles >= 0, "it has no time");
    });
  }
}

void read_quantity(const std::string& bytes) {
  const auto in = [&](std::string_view unit) {
    return [&, unit] { require(std::isfinite(parse_quantity(bytes, unit, {})), "it is not finite"); };
  };
  try_all(
      [&] { require(std::isfinite(parse_number(bytes, {})), "it is not finite"); }, in("GHz"), in("GB/s"),
      in("MiB"), in("ms"), in("mm2"), in("USD/kWh"), in("USD/W/year"),
      [&] { require(std::isfinite(workload::TimestampParser().parse(bytes).seconds), "it is not finite"); });
}

void read_csv(const std::string& bytes) {
  const SourceFile file = source_from("t.csv", bytes);
  try_all([&] { use_table(file); }, [&] { use_model(workload::parse_topology(file)); },
          [&] { use_trace(bytes); });
}

/// Traces in JSON lines, and results of `vllm bench serve`.
void read_jsonl(const std::string& bytes) {
  try_all([&] { use_trace(bytes); }, [&] { use_table(source_from("t.json", bytes)); });
}

void read_onnx(const std::string& bytes) {
  workload::Axes axes(Settings{Setting{"sequence", "16"}});
  use_model(workload::import_onnx(OnDisk(bytes).path, axes));
}

void read_yaml(const std::string& bytes) {
  const SourceFile file = source_from("f.yaml", bytes);
  workload::Axes axes;
  try_all([&] { use_chip(file); }, [&] { use_model(workload::parse_network(file, axes)); });
}

void read_study(const std::string& bytes) {
  require(study::parse_study_set(source_from("s.yaml", bytes)).effort() > 0, "it has no design");
}

void read_software(const std::string& bytes) { engine::parse_software(source_from("s.yaml", bytes)); }

/// The files that only list keys: datacenters, set-ups, and the three kinds that a chip refers to.
void read_keys(const std::string& bytes) {
  const SourceFile file = source_from("k.yaml", bytes);
  const OnDisk saved(bytes, "k.yaml");
  const auto as = [&](std::string_view key) {
    return [&, key] {
      use_chip(source_from("c.yaml", fmt::format("base: tpu-v5e\n{}: {}", key, saved.path.string())));
    };
  };
  study::Setup setup;
  try_all([&] { study::parse_datacenter(file); }, [&] { load_into(setup, file, study::setup_keys); },
          as("process"), as("dram.type"), as("technology"));
}

}  // namespace

bool FuzzedReader::survive(const std::string& bytes) const {
  return is_accepted([&] { read(bytes); });
}

std::span<const FuzzedReader> fuzzed_readers() {
  static constexpr auto all = std::to_array<FuzzedReader>({{"tile", read_tile},
                                                           {"lowered", read_lowered},
                                                           {"ttir", read_ttir},
                                                           {"quantity", read_quantity},
                                                           {"csv", read_csv},
                                                           {"jsonl", read_jsonl},
                                                           {"cfg", read_cfg},
                                                           {"onnx", read_onnx},
                                                           {"yaml", read_yaml},
                                                           {"study", read_study},
                                                           {"software", read_software},
                                                           {"keys", read_keys},
                                                           {"family", read_family},
                                                           {"quantisation", read_quantisation},
                                                           {"json", read_json}});
  return all;
}

}  // namespace tcosim::test
