#include <fstream>

#include "helpers/command.hpp"
#include "tcosim/study/store/file_content.hpp"

namespace tcosim::test {
namespace {

namespace fs = std::filesystem;

std::string bytes_of(const std::string& path) { return study::content_of(path, 1 << 26).value_or("no file"); }

void append(const std::string& path, const std::string& text) { std::ofstream(path, std::ios::app) << text; }

constexpr fs::perms unusual_mode = fs::perms::owner_all | fs::perms::group_read;

class Overwriting : public testing::Test {
 protected:
  Overwriting() {
    std::string rows = "chip,dtype,m,n,k,measured_us\n";
    for (int row = 1; row <= 12; ++row)
      rows += fmt::format("tpu-v6e,bf16,{},1024,1024,{}\n", 256 * row, 5 + row);
    table = folder.write("times.csv", rows);
  }

  std::string swept() const {
    ask(fmt::format(
        "sweep {} --out {}",
        folder.write("study.yaml", "workloads: [{model: lstm, batch: 8, chips: 1}]\ndesigns: [t4, l4]"),
        folder.path("out")));
    return folder.path("out");
  }

  /// What holds for every command that is told to write to a file.
  void expect_guarded(const std::string& command, const std::string& extension) const {
    const std::string file = folder.path("file" + extension);
    const std::string link = folder.path("link" + extension);
    fs::create_symlink("file" + extension, link);
    ask(command + link);
    const std::string written = bytes_of(file);
    fs::permissions(file, unusual_mode);
    ask(command + link);
    EXPECT_TRUE(fs::is_symlink(link));

    append(file, "\n");
    expect_refusal(command + link, 2, "has been edited");
    EXPECT_TRUE(bytes_of(file) == written + "\n");
    ask(command + link + " --force");
    EXPECT_NE(bytes_of(file).size(), written.size() + 1);
    EXPECT_EQ(fs::status(file).permissions(), unusual_mode);

    const std::string mine = folder.write("mine" + extension, "mine");
    expect_refusal(command + mine, 2, "or add --force");
    EXPECT_EQ(bytes_of(mine), "mine");
  }

  TempFolder folder;
  std::string table;
};

TEST_F(Overwriting, GuardsAnExport) { expect_guarded("export " + swept() + " --out ", ".yaml"); }

TEST_F(Overwriting, GuardsAReport) { expect_guarded("report " + swept() + " --out ", ".html"); }

TEST_F(Overwriting, GuardsAWhatIf) {
  expect_guarded("whatif --chip tpu-v5e --model lstm --arg batch=4 --set clock=1GHz --out ", ".html");
}

TEST_F(Overwriting, GuardsAPlot) { expect_guarded("validate " + table + " --plot ", ".svg"); }

TEST_F(Overwriting, GuardsAFittedChip) {
  expect_guarded("calibrate " + table + " --chip tpu-v6e --out ", ".yaml");
}

TEST_F(Overwriting, GuardsATimeline) {
  expect_guarded("kernel gemm --chip tpu-v4i --arg m=8,n=8,k=8 --trace ", ".json");
}

TEST_F(Overwriting, InitNeedsForceForAnyFile) {
  const std::string file = folder.write("chip.yaml", "mine");
  expect_refusal("init chip --out " + file, 2, "--force");
  fs::permissions(file, unusual_mode);
  ask("init chip --force --out " + file);
  ask("cost --chip " + file);
  EXPECT_EQ(fs::status(file).permissions(), unusual_mode);
  expect_refusal("init chip --force --out " + folder.path(), 2, "not a regular file");
}

TEST_F(Overwriting, AnyChangeToAnExportIsAnEdit) {
  const std::string command = "export " + swept();
  const std::string printed = call(command).out;
  const std::string file = folder.write("chip.yaml", printed);
  ask(command + " 2 --out " + file);
  for (std::size_t place = 0; place < printed.size(); ++place) {
    std::string edited = printed;
    edited[place] ^= 1;
    folder.write("chip.yaml", edited);
    EXPECT_EQ(call(fmt::format("{} --out {}", command, file)).status, 2) << edited;
  }
}

TEST_F(Overwriting, AFitSparesTheAncestorsOfItsChip) {
  const std::string first = folder.path("first.yaml");
  ask("calibrate " + table + " --chip tpu-v6e --out " + first);
  const std::string before = bytes_of(first);
  folder.write("child.yaml", "base: first.yaml\ndram.size: 48 GiB\n");
  const std::string command = "calibrate " + table + " --chip " +
                              folder.write("grandchild.yaml", "base: child.yaml\n") + " --out " + first;
  expect_refusal(command, 2, "one of its bases");
  EXPECT_EQ(bytes_of(first), before);
  // The new file cannot name its base, which names the file in turn.
  ask(command + " --force");
  EXPECT_EQ(hardware::load_chip({first}).chip.memory.dram().size.value, 48.0 * (1 << 30));
}

/// Release 0.1 wrote the same first line, and no checksum.
std::string without_checksum(std::string text) {
  const std::size_t line = text.find("# Checksum");
  return text.erase(line, text.find('\n', line) + 1 - line);
}

TEST_F(Overwriting, AnExportWithNoChecksumIsComparedWithTheStore) {
  const std::string command = "export " + swept();
  const std::string old = without_checksum(call(command + " 2").out);
  ask(command + " --out " + folder.write("unedited.yaml", old));
  expect_refusal(command + " --out " + folder.write("edited.yaml", old + "cores: 2\n"), 2,
                 "would be overwritten");
}

TEST_F(Overwriting, AFitWithNoChecksumIsRefusedOrKeptAsACopy) {
  const std::string command = "calibrate " + table + " --chip tpu-v6e";
  const std::string old =
      "# Fitted by `tcosim calibrate`.\n# work\nversion: 1\nbase: \"tpu-v6e\"\n"
      "launch: {fitted: 1 us, range: [1 us, 9 us]}  # on its bound\ncalibrated.gemm: bf16\n";
  expect_refusal(command + " --out " + folder.write("edited.yaml", old + "cores: 2\n"), 2, "has been edited");
  const std::string taken = folder.write("old.yaml.bak", "mine");
  const Result result = call(command + " --out " + folder.write("old.yaml", old));
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("kept as " + taken + "2"));
  EXPECT_EQ(bytes_of(taken + "2"), old);
  EXPECT_EQ(bytes_of(taken), "mine");
}

}  // namespace
}  // namespace tcosim::test
