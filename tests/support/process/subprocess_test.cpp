#include "tcosim/support/process/subprocess.hpp"

#include <csignal>
#include <cstdlib>
#include <system_error>

#include <gtest/gtest.h>
#include <sys/wait.h>

namespace tcosim::test {
namespace {

TEST(Subprocess, GetsItsWordsAsTheyAreAndNoHiddenVariables) {
  setenv("TCOSIM_TEST_HIDDEN", "hidden", 1);
  setenv("TCOSIM_TEST_SHOWN", "shown", 1);
  const ProcessResult shell = run_program(
      {"sh", "-c", R"(echo "$1" $TCOSIM_TEST_HIDDEN $TCOSIM_TEST_SHOWN; cat; echo no >&2; exit 3)", "sh",
       "$HOME; 'a'"},
      {"TCOSIM_TEST_H"});
  EXPECT_EQ(shell.out, "$HOME; 'a' shown\n");
  EXPECT_EQ(shell.err, "no\n");
  EXPECT_FALSE(shell.has_succeeded);
  EXPECT_TRUE(run_program({"true"}).has_succeeded);
  EXPECT_THROW(run_program({"tcosim-no-such-program"}), std::system_error);
}

TEST(Subprocess, CanBeKilled) {
  Subprocess sleeper({"sleep", "1000"}, {});
  const int status = sleeper.kill();
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
  EXPECT_EQ(sleeper.wait(), status);
}

}  // namespace
}  // namespace tcosim::test
