// Uses each name that release 0.1 installs. It must build and pass, unchanged, against every later release.

#include <cmath>
#include <cstdio>

#include <tcosim/api/builder.hpp>
#include <tcosim/api/problem.hpp>

namespace {

using namespace tcosim::api;

void expect(bool holds, const char* what) {
  if (!holds) throw Error(what);
}

Kernel masked_copy() {
  Builder b("masked_copy");
  const Index n = b.size("n");
  const Index rows = b.tile_knob("tile_m", n);
  const Index cols = b.listed_knob("tile_n", {32, 64});
  b.require(equal(n % cols, 0));
  const Tensor x = b.input("x", "In", {n, n});
  const Tensor between = b.workspace("between", "fp32", {n, n});
  const Tensor y = b.output("y", "In", {n, n});
  const auto mask_block = [&](const Builder::Indices& block) {
    const std::vector<Axis> place{{block[0] * rows, rows}, {block[1] * cols, cols}};
    const auto add = [&](const Index&, const Builder::Tiles& sum) -> Builder::Tiles {
      return {b.apply("add", {sum[0], b.cast(b.load(x, place), "fp32")})};
    };
    const auto mask = [&](const Builder::Tiles& tile) -> Builder::Tiles {
      const Tile column = b.apply("add", {b.cols(cols), b.number(min(block[1], max(block[0], 1)) - 1)});
      return {b.apply("select", {b.apply("le", {column, b.rows(rows)}), tile[0], 0.0})};
    };
    const Builder::Tiles sum = b.loop(2, {b.fill(0, "fp32", rows, cols)}, add);
    b.store(between, place, b.when(less(block[0], block[1] + 1), sum, mask)[0]);
  };
  b.grid({ceil_div(n, rows), n / cols}, mask_block, 2);
  b.grid({n}, [&](const Builder::Indices& row) {
    b.store(y, {row[0], {0, n}}, b.cast(b.load(between, {row[0], {0, n}}), "In"));
  });
  expect(Kernel::parse(b.text(), "copy.tile").name() == "masked_copy", "a builder's text parses");
  return b.finish();
}

void use_inputs() {
  const Chip chip = Chip::parse("name: mine\nbase: tpu-v5e\n", "mine.yaml");
  expect(chip.name() == "mine", "a chip has its name");
  const Kernel kernel = masked_copy();
  expect(Kernel::parse(kernel.text()).sizes() == std::vector<std::string>{"n"}, "a kernel has its sizes");
  const Problem copy(chip, kernel, {{"n", 256}});
  expect(copy.estimate(copy.schedule({{"tile_n", 48}})).misfit == Misfit::Invalid, "requirements count");
  expect(copy.best(1).at(0).estimate.fits(), "a built kernel runs");
}

void use_problems() {
  const Chip chip = Chip::load("a100-sxm4-80gb", Chip::Changes{{"clock", "1.2 GHz"}});
  const Problem small(chip, Kernel::load("gemm", Kernel::Arguments{}), {{"m", 64}, {"n", 64}, {"k", 64}},
                      Options{.dtype = "fp16", .sustained = true, .software = "triton"});
  const Problem gemm = small.with_sizes({{"m", 2048}, {"n", 2048}, {"k", 2048}});
  const Values pins{{"tile_m", 128}, {"tile_n", 128}, {"tile_k", 64}, {"split_k", 1}, {"group_m", 1}};
  const Choice choice = gemm.best(1, pins).at(0);
  const Estimate& best = choice.estimate;
  expect(choice.schedule.size() == gemm.knobs().size(), "a schedule has each knob");
  expect(best.misfit == Misfit::None && best.joules > 0 && !best.bound.empty(), "the best fits");
  expect(best.scratchpad_bytes > 0 && best.register_bytes > 0, "a block takes room");
  expect(best.seconds > 2 * std::pow(2048, 3) / 312e12, "nothing beats the peak");

  const std::vector<Schedule> legal = gemm.legal(pins);
  std::vector<Estimate> results(1);
  gemm.estimate(legal.at(0), results);
  expect(results[0].seconds >= best.seconds, "nothing beats the best");

  Values deep = pins;
  deep["stages"] = 16;
  deep["warps"] = 8;
  const Misfit misfit = gemm.estimate(gemm.schedule(deep)).misfit;
  expect(misfit == Misfit::Scratchpad && misfit != Misfit::Registers && misfit != Misfit::Warps,
         "it overflows");
  expect(!gemm.why_not(gemm.schedule(deep)).empty(), "a misfit has a reason");
}

}  // namespace

int main() {
  try {
    use_inputs();
    use_problems();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
