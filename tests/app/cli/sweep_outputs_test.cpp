#include <fstream>
#include <functional>

#include "helpers/command.hpp"
#include "tcosim/study/store/database.hpp"
#include "tcosim/study/store/file_content.hpp"

namespace tcosim::test {
namespace {

namespace fs = std::filesystem;

constexpr std::array result_files{"ranking.json", "ranking.csv", "report.html"};

/// A terminal that runs an action when a sweep first shows its progress, which is before any design.
class Interruption : public std::stringbuf {
 public:
  explicit Interruption(std::function<void()> action) : action_(std::move(action)) {}

 protected:
  int sync() override {
    if (action_) std::exchange(action_, {})();
    return 0;
  }

 private:
  std::function<void()> action_;
};

class ResultFiles : public testing::Test {
 protected:
  /// Each study has one design, and is named after it.
  std::string sweep(const std::string& chip) const {
    const std::string text = "workloads: [{model: lstm, batch: 8, chips: 1}]\ndesigns: [" + chip + "]";
    return fmt::format("sweep {} --out {}", folder.write(chip + ".yaml", text), out);
  }

  /// Returns the exit status of a sweep in the middle of which the action runs.
  int interrupt(const std::string& chip, std::function<void()> action) const {
    Interruption terminal(std::move(action));
    std::ostream err(&terminal);
    std::ostringstream ignored;
    return app::run_cli(split(sweep(chip), ' '), {ignored, err, true});
  }

  fs::path path(const std::string& name) const { return fs::path(out) / name; }
  std::string text(const std::string& name) const {
    return study::content_of(path(name), 1 << 26).value_or("");
  }

  void expect_all_of(const std::string& chip) const {
    EXPECT_EQ(Json::parse(text("ranking.json"))["ranking"][0]["design"], chip);
    EXPECT_THAT(text("ranking.csv"), HasSubstr("\n" + chip + ","));
    const std::string page = text("report.html");
    EXPECT_NE(page.find("<title>" + chip + "</title>"), std::string::npos);
    EXPECT_EQ(ask("export " + out)["design"], chip);
    ask("report " + out);
    EXPECT_TRUE(text("report.html") == page);
  }

  void expect_none() const {
    for (const char* name : result_files) EXPECT_FALSE(fs::exists(path(name))) << name;
  }

  TempFolder folder;
  std::string out = folder.path("out");
};

TEST_F(ResultFiles, GoBeforeAnotherStudyRunsAndKeepTheirModesAndLinks) {
  fs::create_directory(out);
  fs::create_symlink("../shared.html", path("report.html"));
  ask(sweep("t4"));
  fs::permissions(path("ranking.csv"), fs::perms::owner_all);
  EXPECT_EQ(interrupt("l4",
                      [&] {
                        expect_none();
                        expect_refusal("report " + out, 2, "the sweep of 'l4' has not ended");
                        expect_refusal("export " + out, 2, "no design has the rank 1");
                      }),
            0);
  expect_all_of("l4");
  EXPECT_EQ(fs::status(path("ranking.csv")).permissions(), fs::perms::owner_all);
  EXPECT_TRUE(fs::is_symlink(path("report.html")));
  EXPECT_EQ(std::distance(fs::directory_iterator(out), {}), 4);
}

TEST_F(ResultFiles, StayWhileTheSameStudyRunsAgain) {
  ask(sweep("t4"));
  EXPECT_EQ(interrupt("t4", [&] { expect_all_of("t4"); }), 0);
}

TEST_F(ResultFiles, AreOfTheSweepThatEndsLast) {
  EXPECT_EQ(interrupt("t4",
                      [&] {
                        ask(sweep("l4"));
                        expect_all_of("l4");
                      }),
            0);
  expect_all_of("t4");
  EXPECT_EQ(ask(sweep("l4"))["evaluated"], 0);
  expect_all_of("l4");
}

TEST_F(ResultFiles, DoNotPassForThoseOfUnmergedShards) {
  ask(sweep("t4"));
  ask(sweep("t4") + " --shard 1/1");
  expect_all_of("t4");
  ask(sweep("l4") + " --shard 1/1");
  expect_none();
  for (const char* command : {"export ", "report "}) expect_refusal(command + out, 2, sweep("l4"));
  EXPECT_EQ(ask(sweep("l4"))["evaluated"], 0);
  expect_all_of("l4");
}

TEST_F(ResultFiles, AreTheUsersWorkOnceEdited) {
  for (const char* name : result_files) {
    ask(sweep("t4") + " --force");
    std::ofstream(path(name), std::ios::app) << "my notes\n";
    for (const std::string& command : {sweep("t4"), sweep("l4"), sweep("l4") + " --shard 1/1"})
      expect_refusal(command, 2, fmt::format("{}: error: this file has been edited", name));
    EXPECT_TRUE(text(name).ends_with("my notes\n"));
    for (const char* other : result_files) EXPECT_TRUE(fs::exists(path(other)));
    EXPECT_EQ(ask("export " + out)["design"], "t4");
  }
}

TEST_F(ResultFiles, SurviveIfEditedDuringASweep) {
  ask(sweep("t4"));
  EXPECT_EQ(interrupt("t4", [&] { std::ofstream(path("ranking.csv"), std::ios::app) << "my notes\n"; }), 2);
  EXPECT_THAT(text("ranking.csv"), testing::EndsWith("my notes\n"));
  EXPECT_EQ(std::distance(fs::directory_iterator(out), {}), 4);
}

TEST_F(ResultFiles, GetNoPageOfAnotherCommandOrFolder) {
  ask(sweep("t4"));
  const std::string first = std::exchange(out, folder.path("second"));
  ask(sweep("l4"));
  expect_refusal(fmt::format("report {} --out {}/report.html", first, out), 2, "holds another sweep");
  fs::remove(path("report.html"));
  expect_refusal("whatif --chip l4 --model lstm --set cores=8 --out " + out, 2, "holds another sweep");
}

TEST_F(ResultFiles, OfTheFirstReleaseAreKeptAsCopiesAndItsStoreGainsChecksums) {
  fs::copy(TCOSIM_SOURCE_DIR "/tests/releases/0.1/stored", out);
  const std::string stored = text("sweep.sqlite");
  const std::string csv = "design,perf,perf_unit,chips\nl40s,1,tokens/s,1\n";
  folder.write("out/ranking.csv", csv);
  folder.write("out/report.html", "<!doctype html>\n<!-- Written by `tcosim sweep`. -->\n<html>");
  EXPECT_EQ(ask("export " + out + " l40s")["design"], "l40s");
  EXPECT_TRUE(text("sweep.sqlite") == stored);

  ask(sweep("t4"));
  expect_all_of("t4");
  EXPECT_EQ(text("ranking.csv.bak"), csv);
  EXPECT_THAT(text("report.html.bak"), testing::EndsWith("<html>"));
  const study::Database store(path("sweep.sqlite"), study::Database::Access::Read);
  EXPECT_EQ(store.integer("SELECT count(*) FROM results WHERE study = 1"), 4);
  EXPECT_EQ(store.integer("SELECT count(*) FROM pages"), 2);
  EXPECT_EQ(store.integer("SELECT count(*) FROM checksums WHERE study = 2"), 1);
}

}  // namespace
}  // namespace tcosim::test
