#include "tcosim/kernel/blocked/text.hpp"

#include "helpers/interpret.hpp"
#include "helpers/support.hpp"
#include "tcosim/kernel/blocked/verify.hpp"

namespace tcosim::test {
namespace {

/// A kernel whose body starts on line 7.
std::string with_body(const std::string& body) {
  return "kernel t\nsize n = 4\ninput x: fp32[n, n]\ninput h: bf16[n, n]\noutput y: fp32[n, n]\ngrid i < 1 "
         "{\n" +
         body + "\n}\n";
}

std::string body_failure(const std::string& body) {
  return failure_of([&] { kernel_from(with_body(body)); });
}

TEST(KernelText, EveryLibraryKernelParsesBackFromItsPrint) {
  EXPECT_EQ(catalogue_names(CatalogueKind::Kernel).size(), library_cases.size());
  for (const Case& each : library_cases) {
    const kernel::Kernel& kernel = engine::catalogue_kernel(each.kernel);
    const kernel::Kernel again = kernel_from(kernel::print_kernel(kernel));
    EXPECT_EQ(kernel::print_kernel(again), kernel::print_kernel(kernel));
    EXPECT_EQ(map_kernel(again, machine("tpu-v4i"), each.sizes).estimate.cycles,
              map_kernel(kernel, machine("tpu-v4i"), each.sizes).estimate.cycles);
  }
}

TEST(KernelText, FaultsArePlaced) {
  const std::string all = "[0 +: n, 0 +: n]";
  EXPECT_THAT(body_failure("store y" + all + ", load x" + all + " + load h" + all),
              AllOf(HasSubstr("test.tile:7:49: error: the elements of fp32[n, n] and bf16[n, n] differ"),
                    HasSubstr("cast")));
  EXPECT_THAT(body_failure("a = load x[0 +: n, 0 +: 2]\nb = dot(a, a)"),
              HasSubstr("test.tile:8:5: error: cannot multiply"));
  EXPECT_THAT(body_failure("a = load x[0 +: 2, 0 +: n] + load x[0 +: 3, 0 +: n]"), HasSubstr("do not match"));
  EXPECT_THAT(body_failure("store y[0, 0 +: n], load x" + all), HasSubstr("is larger than"));
  EXPECT_THAT(body_failure("store x" + all + ", 0"), HasSubstr("is an input"));
  EXPECT_THAT(body_failure("store y" + all + ", load y" + all), HasSubstr("cannot be loaded here"));
  EXPECT_THAT(body_failure("store y[0 +: n], 0"), HasSubstr("has 2 axes, but 1"));
  EXPECT_THAT(body_failure("store y[0 +: i + 1, 0], 0"), HasSubstr("the index 'i' cannot be used here"));
  EXPECT_THAT(body_failure("for j < 2 { }\nstore y[j, 0], 0"),
              HasSubstr("test.tile:8:1: error: the index 'j'"));
  EXPECT_THAT(body_failure("for i < 2 { store y[i, 0], 0 }"), HasSubstr("is in use"));
  EXPECT_THAT(body_failure("for j < 2 { inner = load x[0, 0] }\nstore y[0, 0], inner"),
              HasSubstr("'inner' is not defined here"));
  EXPECT_THAT(body_failure("a = load x[0, 0]\nfor j < 2 { a = a + 1 }"), HasSubstr("carry a"));
  EXPECT_THAT(body_failure("a = for j < 2 carry a = load x[0, 0] { }"),
              HasSubstr("carries 1 values, but yields 0"));
  EXPECT_THAT(body_failure("a = for j < 2 carry a = load x[0, 0] { yield load h[0, 0] }"),
              HasSubstr("a carry keeps its type"));
  EXPECT_THAT(body_failure("a = expp(1)"), HasSubstr("did you mean 'exp'?"));
  EXPECT_THAT(body_failure("a = load x[gather 1, 0]"), HasSubstr("int32"));
  EXPECT_THAT(body_failure("a = 1"), HasSubstr("stores nothing"));
  EXPECT_THAT(body_failure("a = " + std::string(5000, '(')), HasSubstr("nesting"));
  EXPECT_THAT(failure_of([] { kernel_from("kernel t version 2"); }),
              HasSubstr("version 2 of this format is unknown"));
}

TEST(KernelVerifier, CatchesABuilderThatBreaksTheRules) {
  kernel::Kernel kernel = kernel_from(with_body("store y[0, 0], exp(load x[0, 0])"));
  kernel.grids[0].code[1].type.element = {ElementType::Bf16};
  EXPECT_THAT(failure_of([&] { kernel::verify(kernel); }), HasSubstr("does not follow from the operands"));
  kernel.grids[0].code[1].operands[0] = {kernel::Operand::Kind::Value, 2};
  EXPECT_THAT(failure_of([&] { kernel::verify(kernel); }), HasSubstr("not defined here"));
}

TEST(Interpreter, CarriesChangeTogetherAndUnstoredElementsAreNaN) {
  const kernel::Kernel kernel = kernel_from(R"(kernel fibonacci
    output y: int32[2]
    grid i < 1 {
      a, b = for j < 10 carry a = fill(0, int32[1, 1]), b = fill(1, int32[1, 1]) { yield b, a + b }
      store y[0], a
    })");
  EXPECT_THAT(interpret(kernel, ElementType::Fp32, kernel.signature.bind({}), {}).at("y"),
              ElementsAre(55, testing::IsNan()));
}

TEST(KernelText, UpdatesInPlaceAreChecked) {
  const auto with = [](const std::string& role, const std::string& body) {
    return failure_of([&] {
      kernel_from("kernel k input ids: int32[8] " + role + " t: fp32[8, 8] grid i < 1 { " + body + " }");
    });
  };
  EXPECT_THAT(with("output", "atomic add t[0, 0 +: 8], 1"), HasSubstr("must be 'inout'"));
  EXPECT_THAT(with("inout", "atomic mul t[0, 0 +: 8], 1"), HasSubstr("add, min, max"));
  EXPECT_THAT(with("inout", "x = load t[0, 0 +: 8] store t[0 plus x like 1, 0 +: 8], x"),
              HasSubstr("a tile of int32"));
  EXPECT_THAT(with("inout", "store t[0, 0 +: 8] where rows(8), 1"), HasSubstr("is larger than"));
  EXPECT_EQ(
      with("inout",
           "atomic = load ids[0] where = load t[0 plus atomic like 3, 0 +: 8] store t[1, 0 +: 8], where"),
      "nothing was thrown");
}

}  // namespace
}  // namespace tcosim::test
