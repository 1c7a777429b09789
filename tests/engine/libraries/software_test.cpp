#include "helpers/support.hpp"
#include "tcosim/kernel/lowered/text.hpp"

namespace tcosim::test {
namespace {

/// Runs a call through a software's text, and keeps all that its plan points into.
struct Call {
  Call(const std::string& yaml, const std::string& sizes, const std::string& pins = "",
       const std::string& changes = "", ElementType dtype = ElementType::Bf16)
      : target(toy_simt(changes)), software(engine::parse_software({"s.yaml", yaml})) {
    plan = plan_call(backend, target, "gemm", sizes, dtype, pins);
  }

  std::string schedule() const {
    return engine::print_schedule(program().signature, plan.back().mapping.symbols);
  }
  const kernel::Program& program() const { return plan.back().executable->program(); }
  const engine::Estimate& estimate() const { return plan.back().mapping.estimate; }
  double scratchpad() const {
    engine::Engine engine;
    engine.bind(*plan.back().executable, target, target.chip.compute.clock, plan.back().mapping.symbols);
    return engine.footprint().scratchpad.value;
  }
  std::string routine() const { return plan.back().routine == nullptr ? "best" : plan.back().routine->name; }

  hardware::Machine target;
  engine::Software software;
  engine::Backend backend{{&software, keys_of(target)}};
  engine::KernelSequence plan;
};

TEST(Software, TheFirstRoutineThatSuitsRuns) {
  const std::string yaml = R"(routines:
  - {name: narrow types, for: gemm, dtypes: [fp8, int8]}
  - {name: big chip, for: gemm, needs: {cores: 8, core.style: simt}}
  - {name: systolic, for: gemm, needs: {core.style: systolic}}
  - {name: other kernel, for: softmax}
  - {name: few rows, for: gemm, when: m <= 4 * cores}
)";
  EXPECT_EQ(Call(yaml, "m=16,n=64,k=64", "", "", ElementType::Fp8).routine(), "narrow types");
  EXPECT_EQ(Call(yaml, "m=16,n=64,k=64", "", "cores=9").routine(), "big chip");
  EXPECT_EQ(Call(yaml, "m=16,n=64,k=64").routine(), "few rows");
  EXPECT_EQ(Call(yaml, "m=17,n=64,k=64").routine(), "best");
}

constexpr const char* menu = R"(routines:
  - name: menu
    for: gemm
    schedule: {tile_k: 32, stages: 2, warps: 4, split_k: [1, 3]}
    menu:
      - {tile_m: 128, tile_n: [64, 128]}
      - {tile_m: 'min(m, 24)', tile_n: 32, stages: 3}
)";

TEST(Software, TheFastestScheduleOnTheMenuWinsAndPinsOverrideIt) {
  EXPECT_EQ(Call(menu, "m=1024,n=1024,k=1024").schedule(),
            "tile_m=128,tile_n=128,tile_k=32,split_k=1,group_m=8,stages=2,warps=4");
  EXPECT_EQ(Call(menu, "m=9,n=32,k=8192").schedule(),
            "tile_m=9,tile_n=32,tile_k=32,split_k=3,group_m=8,stages=3,warps=4");
  EXPECT_THAT(Call(menu, "m=1024,n=1024,k=1024", "tile_k=16").schedule(),
              HasSubstr("tile_m=128,tile_n=128,tile_k=16"));
  EXPECT_LT(Call("{}", "m=2048,n=2048,k=1024").estimate().cycles,
            Call(menu, "m=2048,n=2048,k=1024").estimate().cycles);
}

TEST(Software, IfNothingOnTheMenuFitsTheSearchGoesOn) {
  EXPECT_DOUBLE_EQ(Call(menu, "m=64,n=64,k=64", "", "core.scratchpad.size=4 KiB").estimate().cycles,
                   Call("{}", "m=64,n=64,k=64", "", "core.scratchpad.size=4 KiB").estimate().cycles);
}

TEST(Software, HelpersRunFirstAndARoutineMayReshapeItsCall) {
  const Call call(R"(routines:
  - name: quantising
    for: gemm
    before:
      - {for: quantise, dtype: bf16, sizes: {n: k}}
      - {for: softmax, when: m > 100}
    types: {Out: fp32}
    sizes: {m: ceil(m / 64) * 64}
    on_lanes: true
)",
                  "m=10,n=32,k=100", "", "", ElementType::Fp8);
  ASSERT_EQ(call.plan.size(), 2);
  // With no cache, bf16 is read twice, and fp8 and a scale for each row are written.
  EXPECT_DOUBLE_EQ(call.plan[0].mapping.estimate.activity.dram.value, 10 * (100 * 5 + 4));
  EXPECT_DOUBLE_EQ(call.estimate().activity.macs, 64 * 32 * 100);
  EXPECT_EQ(call.estimate().busy[engine::Unit::Matrix], 0);
  EXPECT_THAT(kernel::print_program(call.program()), HasSubstr("output c: fp32"));
}

/// Four blocks, one on each core, take four steps with one buffer, so that nothing overlaps.
Call with_code(const std::string& code, const std::string& more = "") {
  return {"routines: {name: x, for: gemm, code: {" + code + "}" + more + "}", "m=128,n=128,k=256",
          "tile_m=64,tile_n=64,tile_k=64,stages=1,split_k=1,warps=4"};
}

TEST(Software, EachConstantOfTheCodeAddsWhatItSays) {
  const engine::Estimate perfect = with_code("").estimate();
  const auto extra = [&](const std::string& code) {
    return with_code(code).estimate().cycles - perfect.cycles;
  };
  EXPECT_NEAR(extra("start_cycles: 700, restart_cycles: 9"), 700, 0.01);
  EXPECT_NEAR(extra("block_cycles: 300"), 300, 0.01);
  EXPECT_NEAR(extra("products: 0.5"), 64 * 64 * 256 / 1024.0, 0.01);
  EXPECT_NEAR(extra("vector: 0.5"), 64 * 64 / 128.0, 0.01);
  // A block moves nine tiles of 8 KiB at 25 bytes a cycle.
  EXPECT_NEAR(extra("dram: 0.5"), 9 * 8192 / 25.0, 0.01);
  // Their rows are 128 bytes long.
  EXPECT_NEAR(extra("run_bytes: 32"), 9 * 8192 / 25.0 / 4, 0.01);
  // It waits to start, twice in each step, and to store.
  EXPECT_NEAR(extra("sync_cycles: 10"), 100, 0.01);
}

TEST(Software, BlocksThatDriftApartFetchWhatTheyShareAgain) {
  const auto mebibytes = [](const char* drift) {
    return Call(fmt::format("routines: {{name: x, for: gemm, code: {{drift: {}}}}}", drift),
                "m=1024,n=1024,k=1024", "tile_m=128,tile_n=128,tile_k=64,split_k=1,group_m=4",
                "cores=16,core.max_blocks=1,on_chip.usable=1,on_chip.size=1 MiB")
               .estimate()
               .activity.dram.value /
           0x1p20;
  };
  // A wave of 4 x 4 tiles touches 2.5 times the cache, and three waves follow the first.
  EXPECT_DOUBLE_EQ(mebibytes("0"), 8 + 2);
  EXPECT_DOUBLE_EQ(mebibytes("0.2"), 8 * (1 + 2.5 * 0.2) + 2);
  EXPECT_NEAR(mebibytes("0.2, wave_drift: 0.1"), 8 * (1 + 2.5 * 0.1 * std::sqrt(3)) + 2, 1e-6);
}

TEST(Software, SumsThatDoNotFitTheRegistersSpillAroundEachStep) {
  const auto call = [](const char* spills, int registers) {
    return Call(fmt::format("routines: {{name: x, for: gemm, code: {{spills: {}}}}}", spills),
                "m=64,n=64,k=256", "tile_m=64,tile_n=64,tile_k=64,stages=1,split_k=1,warps=1",
                fmt::format("core.dma.load_bytes_per_cycle=64,core.dma.store_bytes_per_cycle=32,"
                            "core.registers.per_thread={}",
                            registers))
        .estimate();
  };
  EXPECT_THAT(failure_of<InfeasibleError>([&] { call("false", 100); }), HasSubstr("registers"));
  EXPECT_EQ(call("true", 255).cycles, call("false", 255).cycles);
  // Ten registers of 32 threads go out at 32 bytes a cycle, for each of four products and for the conversion.
  EXPECT_NEAR(call("true", 90).cycles - call("true", 100).cycles, 5 * 10 * 32 * 4 / 32.0, 0.01);
}

TEST(Software, AStageInRegistersSparesABuffer) {
  const auto call = [](const char* in_registers, int stages, const char* changes = "") {
    return Call(fmt::format("routines: {{name: x, for: gemm, stage_in_registers: {}}}", in_registers),
                "m=128,n=128,k=1024",
                fmt::format("tile_m=64,tile_n=64,tile_k=64,stages={},split_k=1,warps=4", stages), changes);
  };
  const double buffer = 2 * 64 * 64 * 2;
  EXPECT_EQ(call("false", 3).scratchpad(), 3 * buffer);
  EXPECT_EQ(call("true", 3).scratchpad(), 2 * buffer);
  EXPECT_EQ(call("true", 3).estimate().cycles, call("false", 2).estimate().cycles);
  EXPECT_EQ(call("true", 3, "core.matrix.instruction.asynchronous=true").scratchpad(), 3 * buffer);
  // With one stage the warps copy each tile themselves.
  EXPECT_EQ(call("true", 1).scratchpad(), buffer);
  EXPECT_GT(call("true", 1).estimate().busy[engine::Unit::Vector],
            call("true", 2).estimate().busy[engine::Unit::Vector]);
}

TEST(Software, ACompilerTakesAnyKernelWhereItSuitsTheChip) {
  const kernel::Kernel own = kernel_from(fused_mlp);
  const engine::Software compiler = engine::parse_software(
      {"s.yaml", "routines: {name: x, for: any, needs: {core.style: simt}, code: {start_cycles: 700}}"});
  const auto added = [&](const hardware::Machine& target) {
    const auto cycles = [&](const engine::Software* software) {
      engine::Engine engine;
      const engine::Backend backend({software, keys_of(target)});
      const engine::Unscheduled kernel =
          backend.compile(target.chip, own, settings("m=256,width=64,hidden=256"), {}).or_throw();
      return engine::find_mapping(*kernel.executable, target, kernel.given, engine)
          .or_throw()
          .estimate.cycles;
    };
    return cycles(&compiler) - cycles(nullptr);
  };
  EXPECT_NEAR(added(toy_simt()), 700, 0.01);
  EXPECT_EQ(added(toy_systolic()), 0);
}

TEST(Software, ItsConstantsTravelInTheProgramsText) {
  const Call call = with_code("products: 0.75, start_cycles: 1234.5", ", persistent: true");
  const std::string text = kernel::print_program(call.program(), call.plan.back().mapping.symbols);
  EXPECT_THAT(text,
              AllOf(HasSubstr("code products = 0.75, start_cycles = 1234.5\n"), HasSubstr(" overlapped {")));
  EXPECT_EQ(run_program(text, call.target).cycles, call.estimate().cycles);
}

TEST(Software, APersistentBlockHidesItsStoresBehindTheNextTile) {
  const auto cycles = [](const char* persistent) {
    return Call(fmt::format("routines: {{name: x, for: gemm, persistent: {}}}", persistent),
                "m=2048,n=2048,k=64", "tile_m=128,tile_n=128,tile_k=64,stages=2,split_k=1,warps=4",
                "core.max_blocks=1,dram.bandwidth=100 TB/s,core.dma.store_bytes_per_cycle=32")
               .estimate()
               .cycles /
           64;
  };
  // For each of a core's 64 blocks, the product and the store take 1,024 cycles each, and converting 128.
  EXPECT_GT(cycles("false"), 2 * 1024 + 128);
  EXPECT_LT(cycles("true"), 1.3 * 1024);
}

TEST(Software, FaultsArePlaced) {
  const auto fault = [](const std::string& routine) {
    return failure_of([&] { Call("routines:\n  - {name: x, " + routine + "}\n", "m=8,n=8,k=8"); });
  };
  EXPECT_THAT(fault("for: gem"), AllOf(HasSubstr("s.yaml:2:20:"), HasSubstr("'gemm'")));
  EXPECT_THAT(fault("for: gemm, menus: []"), AllOf(HasSubstr("s.yaml:2:26:"), HasSubstr("'menu'")));
  EXPECT_THAT(fault("for: gemm, when: rows > 1"), AllOf(HasSubstr("s.yaml:2:32:"), HasSubstr("'rows'")));
  EXPECT_THAT(fault("for: gemm, when: m 1"), HasSubstr("end of the expression"));
  EXPECT_THAT(fault("for: gemm, when: m / (n - 8)"), HasSubstr("divides by zero"));
  EXPECT_THAT(fault("for: gemm, needs: {clok: 1}"), HasSubstr("did you mean 'clock'"));
  EXPECT_THAT(fault("for: gemm, sizes: {q: 1}"), HasSubstr("unknown key 'q'"));
  EXPECT_THAT(fault("for: gemm, schedule: {tile_x: 1}"), HasSubstr("no knob 'tile_x'"));
  EXPECT_THAT(fault("for: gemm, schedule: {stages: m - 8}"), HasSubstr("'stages' cannot be 0"));
  EXPECT_THAT(fault("for: gemm, code: {products: 2}"), HasSubstr("cannot be 2"));
  EXPECT_THAT(fault("for: any, menu: []"), AllOf(HasSubstr("s.yaml:2:25:"), HasSubstr("cannot have 'menu'")));
  EXPECT_THAT(fault("for: gemm, before: {for: gemm}"), HasSubstr("leads back to itself"));
  const TempFolder folder;
  EXPECT_THAT(failure_of([&] { engine::load_software({folder.write("s.yaml", "include: s.yaml\n")}); }),
              HasSubstr("leads back to itself"));
}

TEST(Software, EveryLibraryRunsEveryKernelOnEveryKindOfChip) {
  engine::Engine engine;
  for (const std::string& name : catalogue_names(CatalogueKind::Software)) {
    const engine::Software software = engine::load_software({name});
    for (const char* chip_name : {"b200", "rtx-pro-6000", "t4", "mi300x", "tpu-v5p"}) {
      const hardware::Machine target = machine(chip_name);
      const engine::Backend backend({&software, keys_of(target)});
      for (const Case& each : library_cases) {
        if (std::ranges::count(software.routines, each.kernel, &engine::Routine::operation) == 0) continue;
        for (const ElementType dtype : {ElementType::Fp16, ElementType::Fp8})
          EXPECT_GT(plan_call(backend, target, each.kernel, each.sizes, dtype).back().mapping.estimate.cycles,
                    1)
              << name << chip_name << each.kernel;
      }
    }
  }
}

}  // namespace
}  // namespace tcosim::test
