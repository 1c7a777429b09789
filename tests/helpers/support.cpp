#include "helpers/support.hpp"

#include <cstdlib>
#include <fstream>

#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/kernel/blocked/text.hpp"
#include "tcosim/kernel/lowered/text.hpp"

namespace tcosim::test {
namespace {

hardware::Machine toy(const std::string& own_keys, const std::string& changes) {
  const std::string shared = R"(
process: 7 nm
clock: 1 GHz
launch: 0 us
core.matrix.rate.bf16: 1
core.scratchpad: {size: 1 MiB, bytes_per_cycle: 65536}
core.dma: {load_bytes_per_cycle: 1024, store_bytes_per_cycle: 1024, granule: 1 B}
dram: {type: ddr5, size: 1 GiB, bandwidth: 100 GB/s, efficiency: 1, latency: 50 ns}
)";
  return hardware::Silicon(hardware::parse_chip({"toy.yaml", shared + own_keys}).with(settings(changes)))
      .machine;
}

}  // namespace

Settings settings(const std::string& assignments) {
  return assignments.empty() ? Settings{} : parse_assignments({assignments}, "--test");
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  EXPECT_NE(at, std::string::npos) << "no '" << from << "' in\n" << text;
  return at == std::string::npos ? text : text.replace(at, from.size(), to);
}

hardware::ChipDescription chip(const std::string& name, const std::string& changes) {
  return hardware::load_chip({name}).with(settings(changes));
}

hardware::Machine machine(const std::string& name, const std::string& changes) {
  return hardware::Silicon(chip(name, changes)).machine;
}

hardware::Machine toy_systolic(const std::string& changes) {
  return toy("cores: 1\ncore: {style: systolic, matrix: {count: 1, rows: 16, cols: 16}, vector.lanes: 16}\n",
             changes);
}

hardware::Machine toy_simt(const std::string& changes) {
  return toy(
      "cores: 4\ncore: {style: simt, schedulers: 4, lanes: 32, matrix: {count: 4, rows: 16, cols: 16}}\n",
      changes);
}

hardware::Chip keys_of(const hardware::Machine& machine) { return {machine.chip}; }

engine::KernelSequence plan_call(const engine::Backend& backend, const hardware::Machine& machine,
                                 const std::string& operation, const std::string& sizes, ElementType dtype,
                                 const std::string& pins) {
  engine::Engine engine;
  return engine::schedule(
             backend.resolve(machine.chip, operation, settings(sizes), {dtype}, settings(pins)).or_throw(),
             {}, machine, engine)
      .or_throw();
}

system::TimedOperator time_alone(const system::GraphRunner& runner, const workload::Operator& op,
                                 const workload::Numerics& numerics) {
  workload::OperatorGraph one;
  one.add(op);
  return runner.time(one, numerics, system::Keep::Nothing).or_throw().at(0);
}

kernel::Kernel kernel_from(const std::string& text) { return kernel::parse_kernel({"test.tile", text}); }

engine::Mapping map_kernel(const kernel::Kernel& kernel, const hardware::Machine& machine,
                           const std::string& sizes, const std::string& schedule,
                           const kernel::LoweringOptions& structure) {
  const engine::Executable executable(kernel::lower(kernel, machine.chip, structure).or_throw());
  engine::Engine engine;
  return engine::find_mapping(executable, machine,
                              executable.program().signature.bind(settings(sizes), settings(schedule)),
                              engine)
      .or_throw();
}

engine::Estimate run_program(const std::string& text, const hardware::Machine& machine,
                             const engine::ExecutionOptions& options) {
  const engine::Executable executable(kernel::parse_program({"test.lowered", text}));
  const kernel::Signature& signature = executable.program().signature;
  engine::Engine engine;
  if (const engine::Misfit misfit =
          engine.bind(executable, machine, machine.chip.compute.clock, signature.bind({})))
    throw InfeasibleError({Obstacle::Kernel, describe(misfit, signature)});
  return engine.execute(options);
}

TempFolder::TempFolder() {
  std::string pattern = (std::filesystem::temp_directory_path() / "tcosim-test-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("no temporary folder");
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, const std::string& bytes) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  // `tools/fuzz` starts from the files that the tests write.
  if (const char* seeds = std::getenv("TCOSIM_SEEDS"))
    std::ofstream(fmt::format("{}/{:x}{}", seeds, std::hash<std::string>()(bytes),
                              std::filesystem::path(name).extension().string()),
                  std::ios::binary)
        << bytes;
  return path(name);
}

}  // namespace tcosim::test
