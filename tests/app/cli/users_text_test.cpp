#include "helpers/command.hpp"
#include "tcosim/app/text/report.hpp"
#include "tcosim/study/store/file_content.hpp"
#include "tcosim/support/base/control_characters.hpp"

namespace tcosim::test {
namespace {

// In UTF-8: the C1 control CSI, and the right-to-left override and mark.
const std::string csi = "\xC2\x9B";
const std::string rlo{'\xE2', '\x80', '\xAE'};
const std::string rlm = "\xE2\x80\x8F";

TEST(UsersText, LosesOnlyWhatIsUnsafeForItsUse) {
  const std::string text = "größe 芯片\t\n\x1B\x7F" + csi + rlo + rlm + "\x9B\xC0\x9B.";
  EXPECT_EQ(without_controls(text, TextUse::Line), "größe 芯片" + std::string(10, '?') + ".");
  EXPECT_EQ(without_controls(text, TextUse::Lines), "größe 芯片\t\n" + std::string(8, '?') + ".");
  EXPECT_EQ(without_controls(text, TextUse::Data),
            "größe 芯片\t\n" + std::string(4, '?') + rlm + "\x9B\xC0\x9B.");
  EXPECT_EQ(escape_controls("ö\n" + csi + rlo + "\xE2\x80"), "ö\n\\u009b\\u202e\\ufffd\\ufffd");
}

TEST(UsersText, IsNoFormulaInCsv) {
  const auto cell = [](const std::string& text) {
    std::string line;
    app::add_csv_line({{.value = text}}, line);
    return line.substr(0, line.size() - 1);
  };
  for (const std::string formula :
       {"=1", "=1+1", " =1+1", "  @SUM(A1)", " -A1", "+1+1", "\u00A0=1", "\u3000\u200B=1", "\uFF1D1"})
    EXPECT_EQ(cell(formula), "'" + formula);
  for (const std::string plain : {"", " ", "-", "-1.5", " +2", "a=1", "'=1", "größe"})
    EXPECT_EQ(cell(plain), plain);
  EXPECT_EQ(cell("\t\n=1"), "\"'\t\n=1\"");
  EXPECT_EQ(cell("a;=1"), "\"a;=1\"");
}

void expect_harmless(const std::string& text, const std::string& what) {
  for (const std::string& control : {std::string("\x1B"), csi, rlo})
    EXPECT_EQ(text.find(control), std::string::npos) << what;
}

TEST(UsersText, SteersNoOutputOfAnyCommand) {
  const TempFolder folder;
  const std::string name = "a\x1B[2J" + csi + "2J" + rlo + "b";
  const std::string in_yaml = R"("a\e[2J\u009b2J\u202eb")";
  const std::string chip =
      folder.write(name + ".yaml", "base: tpu-v5e\nname: " + in_yaml + "\nabout: " + in_yaml);
  const std::string study = folder.write(
      "study.yaml", fmt::format("name: {0}\nworkloads: [{{name: {0}, model: lstm, batch: 8, chips: 1}}]\n"
                                "designs: [{{chip: tpu-v5e, name: {0}, vary: {{clock: [1 GHz, 9 GHz]}}}}]",
                                in_yaml));
  const std::string table = folder.write(
      "t.csv", fmt::format("chip,dtype,m,n,k,measured_us,{0}\n{0}.yaml,bf16,8,8,8,9,{0}\n", name));
  const std::string out = folder.path(name);
  for (const std::string& command : std::vector<std::string>{
           fmt::format("sweep {} --out {}", study, out), "export " + out, "report " + out, "inspect " + study,
           "inspect " + chip, "cost --chip " + chip, "run --model lstm --arg batch=1,chips=1 --chip " + chip,
           "kernel gemm --arg m=8,n=8,k=8 --chip " + chip, "predict " + table, "validate " + table,
           "whatif --model lstm --arg batch=1,chips=1 --set clock=1GHz --chip " + chip,
           "init --force --out " + out + ".yml"})
    for (const char* format : {" --format table", " --format csv", " --format json"}) {
      const Result result = call(command + format);
      EXPECT_EQ(result.status, 0) << result.err;
      expect_harmless(result.out + result.err, command + format);
    }
  expect_harmless(call("cost --chip no-" + name).err, "an error");
  for (const char* file : {"/ranking.csv", "/ranking.json", "/report.html", ".yml"})
    expect_harmless(study::content_of(out + file, 1 << 26).value_or(name), file);

  // JSON and YAML have escapes, so they keep the name whole.
  EXPECT_EQ(ask("sweep " + study)["name"], name);
  EXPECT_EQ(hardware::load_chip({folder.write("winner.yaml", call("export " + out).out)}).chip.name,
            name + " clock=1 GHz");
}

TEST(UsersText, KeepsItsDirectionMarksInCsvButNotOnATerminal) {
  const TempFolder folder;
  const std::string table = folder.write("t.csv", "chip,dtype,m,n,k,remark\nl4,bf16,8,8,8,a" + rlm + "b\n");
  for (const bool is_terminal : {false, true}) {
    std::ostringstream out;
    std::ostringstream err;
    app::run_cli({"predict", table}, {.out = out, .err = err, .out_is_terminal = is_terminal});
    EXPECT_THAT(out.str(), HasSubstr(is_terminal ? ",a?b," : ",a" + rlm + "b,"));
  }
}

}  // namespace
}  // namespace tcosim::test
