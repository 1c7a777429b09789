#include <random>

#include "helpers/command.hpp"
#include "tcosim/study/store/checksums.hpp"

namespace tcosim::test {
namespace {

class DamagedStore : public testing::Test {
 protected:
  study::Database open(const std::string& name = "sweep.sqlite") const {
    return {folder.path("out/" + name), study::Database::Access::Write};
  }

  void flip_a_timing(std::size_t bit, const std::string& name = "sweep.sqlite") const {
    const study::Database store = open(name);
    auto row = store.prepare("SELECT data FROM timings WHERE rowid = 1");
    ASSERT_TRUE(row.next());
    std::string data = row.bytes(0);
    row.reset();
    char& byte = data[bit / 8 % data.size()];
    byte = static_cast<char>(byte ^ (1 << bit % 8));
    store.prepare("UPDATE timings SET data = ? WHERE rowid = 1").with(study::Blob{data}).next();
  }

  TempFolder folder;
  std::string out = folder.path("out");
  std::string sweep =
      "sweep " +
      folder.write("study.yaml", "workloads: [{model: lstm, batch: 8, chips: 1}]\ndesigns: [t4, l4]") +
      " --out " + out;
};

TEST(Checksums, CatchEveryFlippedBitOfATimingAndAnotherKey) {
  const study::Digest key = study::Digest::of("key");
  const std::string stored = study::with_checksum(key, "timing");
  EXPECT_EQ(study::checked_timing(key, stored), "timing");
  EXPECT_FALSE(study::checked_timing(study::Digest::of("other key"), stored));
  EXPECT_FALSE(study::checked_timing(key, "short"));
  for (std::size_t bit = 0; bit < 8 * stored.size(); ++bit) {
    std::string damaged = stored;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    EXPECT_FALSE(study::checked_timing(key, damaged)) << bit;
  }
}

TEST(Checksums, OfAFileCoverAllItsPieces) {
  const TempFolder folder;
  std::mt19937 random(1);
  std::string bytes(200'001, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  EXPECT_EQ(study::Digest::of_file(folder.write("file", bytes)), study::Digest::of(bytes));
  EXPECT_EQ(study::Digest::of_file(folder.write("empty", "")), study::Digest::of(""));
}

TEST_F(DamagedStore, HasItsTimingSimulatedAgainAndMended) {
  const Json whole = ask(sweep);
  flip_a_timing(8 * 31 + 3);
  const Json again = ask(sweep);
  EXPECT_EQ(again["ranking"], whole["ranking"]);
  EXPECT_EQ(again["evaluated"], 1);
  EXPECT_THAT(again["notes"].dump(), HasSubstr("1 damaged timing"));
  const Json mended = ask(sweep);
  EXPECT_EQ(mended["evaluated"], 0);
  EXPECT_EQ(mended["notes"], whole["notes"]);
}

TEST_F(DamagedStore, OfAShardPassesNoBadTimingOn) {
  ask(sweep + " --shard 1/1");
  flip_a_timing(8 * 31 + 3, "shard-1-of-1.sqlite");
  const Json merged = ask(sweep);
  EXPECT_EQ(merged["evaluated"], 1);
  EXPECT_EQ(merged["ranking"], ask(sweep + "-fresh")["ranking"]);
}

TEST_F(DamagedStore, GivesNoExportOrReportUntilTheSweepHasRunAgain) {
  ask(sweep);
  const std::string winner = call("export " + out).out;
  for (const char* damage :
       {"UPDATE results SET perf_per_tco = perf_per_tco * (1 + 3e-16) WHERE family = 0",
        "UPDATE results SET changes = 'cores: 1' WHERE family = 1", "DELETE FROM results WHERE family = 1",
        "UPDATE families SET chip = replace(chip, '4', '5')", "UPDATE variants SET label = 'x'",
        "UPDATE pages SET data = replace(data, '1', '3')", "UPDATE studies SET last_run = 0",
        "UPDATE checksums SET checksum = zeroblob(16) WHERE study = 1"}) {
    SCOPED_TRACE(damage);
    open().run(damage);
    expect_refusal("export " + out, 2, "damaged");
    expect_refusal("report " + out, 2, "damaged");
    EXPECT_EQ(ask(sweep)["evaluated"], 0);
    EXPECT_EQ(call("export " + out).out, winner);
  }
}

}  // namespace
}  // namespace tcosim::test
