#include "tcosim/kernel/lowered/text.hpp"

#include "helpers/support.hpp"
#include "tcosim/kernel/lowered/verify.hpp"
#include "tcosim/kernel/lowered/verify_target.hpp"

namespace tcosim::test {
namespace {

/// A program whose streams start on line 5.
kernel::Program with_streams(const std::string& streams) {
  return kernel::parse_program(
      {"p.lowered",
       "program p for systolic\ninput x: bf16[8] in dram\ngrid i < 1 {\nbuffer t: bf16[1, "
       "8] in scratchpad steps 0 to 0\n" +
           streams + "}"});
}

std::string streams_failure(const std::string& streams) {
  return failure_of([&] { with_streams(streams); });
}

TEST(ProgramText, FaultsArePlaced) {
  EXPECT_THAT(streams_failure("stream a { wait go }"),
              HasSubstr("p.lowered:5:12: error: nothing signals 'go'"));
  EXPECT_THAT(streams_failure("stream a { signal go } stream b { signal go }"),
              HasSubstr("only one stream may signal"));
  EXPECT_THAT(streams_failure("stream a { signal go wait go wait go distance 1 }"),
              HasSubstr("same distance"));
  EXPECT_THAT(streams_failure("stream a { store x[0 +: 8] from (t) }"), HasSubstr("nothing writes 't'"));
  EXPECT_THAT(streams_failure("stream a { u = fill() }"), HasSubstr("already declared"));
  EXPECT_THAT(streams_failure("stream a { t = fil() }"), HasSubstr("did you mean 'fill'?"));
  EXPECT_THAT(streams_failure("stream a { t = matrix(t) bf16[1, 8, 8] }"), HasSubstr("takes two tiles"));
  EXPECT_THAT(streams_failure("stream a { for j < 2 { } t = load x[j] }"), HasSubstr("the index 'j'"));
}

TEST(ProgramTarget, MustSuitTheChip) {
  const kernel::Program program = with_streams("stream a { t = fill() t = matrix(t, t) fp8[1, 8, 8] }");
  EXPECT_THAT(failure_of([&] { reason_of(kernel::verify_target(program, toy_simt().chip)); }),
              HasSubstr("for systolic cores"));
  EXPECT_THAT(reason_of(kernel::verify_target(program, toy_systolic().chip)),
              HasSubstr("no matrix instruction for fp8"));
}

}  // namespace
}  // namespace tcosim::test
