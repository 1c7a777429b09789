#include "tcosim/app/cli/progress_bar.hpp"

#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

TEST(ProgressBar, ExtrapolatesTheTimeLeft) {
  EXPECT_EQ(app::progress_line(0, 30, 1), "[                              ] 0/30 designs");
  EXPECT_EQ(app::progress_line(10, 30, 4), "[==========                    ] 10/30 designs, 8 s left");
  EXPECT_THAT(app::progress_line(1, 101, 2), HasSubstr("3 min 20 s left"));
  EXPECT_THAT(app::progress_line(1, 101, 45), HasSubstr("1 h 15 min left"));
}

}  // namespace
}  // namespace tcosim::test
