#include "tcosim/api/inputs.hpp"

#include "helpers/command.hpp"
#include "kernel/triton/fixtures.hpp"
#include "tcosim/api/problem.hpp"

namespace tcosim::test {
namespace {

double microseconds(const api::Kernel& kernel, const api::Values& sizes = {}) {
  return api::Problem(api::Chip::load("l4"), kernel, sizes, {.sustained = true}).best(1)[0].estimate.seconds *
         1e6;
}

std::string refusal(const std::string& name, const api::Kernel::Arguments& arguments) {
  return failure_of<api::Error>([&] { api::Kernel::load(name, arguments); });
}

TEST(LibraryKernel, TakesTheArgumentsThatTheCommandTakes) {
  const std::string path = ttir_path("ragged_sum");
  const api::Kernel kernel = api::Kernel::load(path, {{"trips", 30}, {"grid_x", 64}});
  const std::string line = "kernel " + path + " --chip l4 --grid 64 --arg trips=";
  EXPECT_DOUBLE_EQ(microseconds(kernel), ask(line + "30")["time_us"]);
  EXPECT_DOUBLE_EQ(microseconds(kernel, {{"trips", 90}}), ask(line + "90")["time_us"]);
}

TEST(LibraryKernel, TakesArgumentsByPosition) {
  const std::string text = ttir_file("layer_norm").text;
  const api::Kernel kernel = api::Kernel::parse(text, "a.ttir", {{"4", 100}, {"5", 0.125}});
  EXPECT_EQ(kernel.text(), api::Kernel::parse(text, "a.ttir", {{"width", 100}, {"eps", 0.125}}).text());
  EXPECT_THAT(kernel.text(), AllOf(HasSubstr("width = 100"), HasSubstr("0.125")));
  EXPECT_THAT(api::Kernel::parse(text, "a.ttir", {{"4", 1}}).sizes(), Not(testing::Contains("width")));
}

TEST(LibraryKernel, RefusesWrongArguments) {
  const std::string path = ttir_path("layer_norm");
  EXPECT_THAT(refusal(ttir_path("ragged_sum"), {}),
              AllOf(HasSubstr("ragged_sum.ttir:9:14"), HasSubstr("with the argument trips=N")));
  EXPECT_THAT(refusal(path, {{"widht", 8}}), HasSubstr("has no scalar argument 'widht'"));
  EXPECT_THAT(refusal(path, {{"9", 8}}), HasSubstr("has no scalar argument '9'"));
  EXPECT_THAT(refusal(path, {{"width", 2.5}}), HasSubstr("whole number"));
  EXPECT_THAT(refusal(path, {{"width", 8}, {"4", 8}}), HasSubstr("both by name and by position"));
  EXPECT_THAT(refusal("gemm", {{"m", 8}}), HasSubstr("only Triton's IR takes arguments"));
}

}  // namespace
}  // namespace tcosim::test
