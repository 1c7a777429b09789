#include "tcosim/app/cli/progress_bar.hpp"

#include <semaphore>
#include <sstream>

#include <fmt/format.h>

#include "helpers/support.hpp"
#include "tcosim/app/cli/heartbeat.hpp"

namespace tcosim::test {
namespace {

TEST(ProgressBar, ExtrapolatesTheTimeLeft) {
  EXPECT_EQ(app::progress_line(0, 30, 1), "[                              ] 0/30 designs");
  EXPECT_EQ(app::progress_line(10, 30, 4), "[==========                    ] 10/30 designs, 8 s left");
  EXPECT_THAT(app::progress_line(1, 101, 2), HasSubstr("3 min 20 s left"));
  EXPECT_THAT(app::progress_line(1, 101, 45), HasSubstr("1 h 15 min left"));
}

/// A terminal that lets a test wait until something is written.
class Watched : public std::stringbuf {
 public:
  std::counting_semaphore<> beats{0};

 private:
  std::streamsize xsputn(const char* text, std::streamsize count) override {
    const std::streamsize written = std::stringbuf::xsputn(text, count);
    if (std::string_view(text, count).ends_with("so far)")) beats.release();
    return written;
  }
};

TEST(Heartbeat, FollowsAStalledBarAndIsGoneBeforeTheOutput) {
  Watched screen;
  std::ostream terminal(&screen);
  {
    const app::Heartbeat heartbeat({terminal, terminal, true, true}, std::chrono::milliseconds(2));
    screen.beats.acquire();
    heartbeat.console().err << fmt::format("{}3/4", app::clear_line);
    while (screen.beats.try_acquire()) continue;
    screen.beats.acquire();
    heartbeat.console().err << app::clear_line;
    heartbeat.console().out << "answer\n";
  }
  EXPECT_THAT(screen.str(),
              AllOf(HasSubstr("working ("), HasSubstr("3/4 ("), testing::EndsWith("\033[Kanswer\n")));
}

}  // namespace
}  // namespace tcosim::test
