// The manual's examples, as a reader would copy them.

#include <sstream>

#include "helpers/support.hpp"
#include "tcosim/app/cli/cli.hpp"
#include "tcosim/workload/huggingface/families.hpp"

namespace tcosim::test {
namespace {

/// The text of each fenced block of that language.
std::vector<std::string> blocks(const std::string& page, const std::string& language) {
  const std::string text = read_file(std::filesystem::path(TCOSIM_SOURCE_DIR) / page).text;
  const std::string fence = "```" + language + "\n";
  std::vector<std::string> found;
  for (std::size_t start = text.find(fence); start != std::string::npos; start = text.find(fence, start)) {
    start += fence.size();
    found.push_back(text.substr(start, text.find("```", start) - start));
  }
  EXPECT_FALSE(found.empty()) << page;
  return found;
}

std::string output(const std::vector<std::string>& words) {
  std::ostringstream out;
  std::ostringstream err;
  EXPECT_EQ(app::run_cli(words, {out, err}), 0) << err.str();
  return out.str();
}

TEST(Docs, TheReadmeShowsTodaysOutput) {
  const std::string actual = output({"sweep"});
  for (const std::string& line : split(blocks("README.md", "text").at(0), '\n'))
    EXPECT_THAT(actual, HasSubstr(trim(line) == "..." ? "" : line));
}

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
