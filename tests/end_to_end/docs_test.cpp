// The manual's examples, as a reader would copy them.

#include <sstream>

#include "helpers/support.hpp"
#include "tcosim/app/cli/cli.hpp"
#include "tcosim/workload/huggingface/families.hpp"

namespace tcosim::test {
namespace {

struct FencedBlock {
  /// What follows the opening fence, such as "sh" or "yaml title=fleet.yaml".
  std::string info;
  std::string text;
};

std::vector<FencedBlock> fenced_blocks(const std::string& page) {
  std::istringstream lines(read_file(std::filesystem::path(TCOSIM_SOURCE_DIR) / page).text);
  std::vector<FencedBlock> found;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("```")) continue;
    FencedBlock block{.info = line.substr(3), .text = ""};
    while (std::getline(lines, line) && line != "```") block.text += line + '\n';
    found.push_back(block);
  }
  return found;
}

/// The text of each fenced block of that language.
std::vector<std::string> blocks(const std::string& page, const std::string& language) {
  std::vector<std::string> found;
  for (const FencedBlock& block : fenced_blocks(page))
    if (block.info == language) found.push_back(block.text);
  EXPECT_FALSE(found.empty()) << page;
  return found;
}

std::string output(const std::vector<std::string>& words) {
  std::ostringstream out;
  std::ostringstream err;
  EXPECT_EQ(app::run_cli(words, {out, err}), 0) << err.str();
  return out.str();
}

/// Expects the shown lines in the actual output, in order. A line of "..." marks a cut. A failure prints the
/// whole output, from which to refresh the page.
void expect_excerpt(const std::string& shown, const std::string& actual) {
  std::string stale;
  std::size_t position = 0;
  for (const std::string& line : split(shown, '\n')) {
    if (line.empty() || line == "...") continue;
    if (const std::size_t found = actual.find(line, position); found == std::string::npos)
      stale += line + '\n';
    else
      position = found + line.size();
  }
  EXPECT_TRUE(stale.empty()) << "The page shows these stale lines:\n"
                             << stale << "\nCopy today's output, and check the prose that quotes it:\n"
                             << actual;
}

/// Makes a folder the working directory, until destroyed.
class WorkingDirectory {
 public:
  explicit WorkingDirectory(const std::string& path) { std::filesystem::current_path(path); }
  WorkingDirectory(const WorkingDirectory&) = delete;
  WorkingDirectory& operator=(const WorkingDirectory&) = delete;
  ~WorkingDirectory() {
    std::error_code ignored;
    std::filesystem::current_path(previous_, ignored);
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
};

/// Follows a guide in an empty folder. Saves each block that has a title, and holds each `text` block to the
/// output of the `sh` block before it. Commands whose output is not shown are left to test_manual.py.
void expect_guide_is_current(const std::string& page) {
  const TempFolder folder;
  const WorkingDirectory inside(folder.path());
  std::string commands;
  int excerpts = 0;
  for (const auto& [info, text] : fenced_blocks(page)) {
    if (const std::size_t title = info.find("title="); title != std::string::npos) {
      folder.write(info.substr(info.find('=', title) + 1), text);
    } else if (info == "sh") {
      commands = text;
    } else if (info == "text") {
      SCOPED_TRACE(commands);
      std::string actual;
      for (const std::string& command : split(commands, '\n')) {
        if (command.empty()) continue;
        const std::vector<std::string> words = split(command, ' ');
        ASSERT_EQ(words.front(), "tcosim");
        actual += output({words.begin() + 1, words.end()});
      }
      expect_excerpt(text, actual);
      ++excerpts;
    }
  }
  EXPECT_GT(excerpts, 0) << page;
}

TEST(Docs, TheReadmeShowsTodaysOutput) {
  expect_excerpt(blocks("README.md", "text").at(0), output({"sweep"}));
}

TEST(Docs, TheArchitectsGuideShowsTodaysOutput) { expect_guide_is_current("docs/architect.md"); }

TEST(Docs, ThePlannersGuideShowsTodaysOutput) { expect_guide_is_current("docs/planner.md"); }

TEST(Docs, TheCompilerGuideShowsTodaysOutput) { expect_guide_is_current("docs/compiler.md"); }

TEST(Docs, TheWhatIfPageShowsTodaysOutput) { expect_guide_is_current("docs/whatif.md"); }

TEST(Docs, ListEveryFamilyAndFormat) {
  const std::string models = read_file(TCOSIM_SOURCE_DIR "/docs/models.md").text;
  for (const workload::Family& family : workload::families()) EXPECT_THAT(models, HasSubstr(family.name));
  const std::string page = read_file(TCOSIM_SOURCE_DIR "/docs/workloads.md").text;
  for (const workload::WeightFormat& format : workload::weight_formats().subspan(count_of<ElementType>))
    EXPECT_THAT(page, HasSubstr(std::string(format.name)));
}

TEST(Docs, QuoteTheExampleThatIsBuilt) {
  EXPECT_THAT(read_file(TCOSIM_SOURCE_DIR "/tools/examples/autotuner/autotuner.cpp").text,
              HasSubstr(blocks("docs/library.md", "cpp").at(0)));
}

TEST(Docs, ExamplesRun) {
  const TempFolder folder;
  for (const std::string& yaml : blocks("docs/files.md", "yaml")) {
    const std::string file = folder.write("example.yaml", yaml);
    if (yaml.find("routines:") != std::string::npos) {
      EXPECT_THAT(output({"kernel", "gemm", "--chip", "l40s", "--dtype", "fp8", "--arg", "m=99,n=999,k=999",
                          "--software", file}),
                  HasSubstr("my fp8 GEMM"));
      continue;
    }
    const bool is_study = yaml.find("designs:") != std::string::npos;
    EXPECT_THAT(is_study ? output({"sweep", file}) : output({"cost", "--chip", file}), HasSubstr("TCO"));
  }
  EXPECT_THAT(output({"sweep", folder.write("fleet.yaml", blocks("docs/money.md", "yaml").at(0))}),
              HasSubstr("Fleet:"));
  const std::vector<std::string> large = blocks("docs/sweeps.md", "yaml");
  EXPECT_THAT(output({"sweep", folder.write("large.yaml", large.at(0) + replaced(large.at(1), "500", "4"))}),
              HasSubstr("2 variants"));
  EXPECT_THAT(output({"inspect", folder.write("config.json", R"({"model_type": "new", "moe_top_k": 3})"),
                      "--arg", "family=" + folder.write("new.yaml", blocks("docs/models.md", "yaml").at(0))}),
              HasSubstr("3 of 128 experts of 768, and a shared MLP of 2,048"));
  const std::vector<std::string> code = blocks("docs/ir.md", "text");
  EXPECT_THAT(output({"kernel", folder.write("k.tile", code.at(0)), "--chip", "tpu-v5e", "--arg",
                      "m=8192,width=128,hidden=1024"}),
              HasSubstr("2,147,483,648 MACs"));
  EXPECT_THAT(output({"kernel", folder.write("p.lowered", code.at(1)), "--chip", "tpu-v5e"}),
              HasSubstr("838,860,800 MACs"));
  EXPECT_THAT(output({"kernel", folder.write("f.tile", blocks("docs/ir.md", "tile").at(0)), "--chip", "t4"}),
              HasSubstr("4,096 MACs"));
}

}  // namespace
}  // namespace tcosim::test
