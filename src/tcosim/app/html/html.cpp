#include "tcosim/app/html/html.hpp"

#include <cctype>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/support/base/control_characters.hpp"

namespace tcosim::app {
namespace {

/// The Content Security Policy forbids all fetching. Vega compiles its expressions, so it needs `eval`.
constexpr std::string_view policy =
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data:; style-src 'unsafe-inline'; img-src "
    "data:";

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : text)
    encoded +=
        std::isalnum(byte) != 0 ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  return encoded;
}

/// An import map lets the page's modules import each other with no bundler, which would need npm.
std::string import_map() {
  std::vector<std::string> modules;
  for (const auto& [path, text] : page_files())
    if (path.ends_with(".js"))
      modules.push_back(fmt::format(R"("page/{}":"data:text/javascript,{}")", path, percent_encoded(text)));
  return fmt::format(R"({{"imports":{{{}}}}})", fmt::join(modules, ",\n"));
}

void write_charts(std::span<const EmbeddedFile> charts, std::ostream& out) {
  if (charts.empty()) return;
  std::set<std::string_view> licences;
  for (const auto& [path, text] : charts)
    if (path.ends_with("LICENSE")) licences.insert(text);
  out << "<details id=licences><summary>Licences of Vega, Vega-Lite and what they bundle</summary>";
  for (const std::string_view licence : licences) out << "<pre>" << markup_text(licence) << "</pre>";
  out << "</details>\n";
  // Vega-Lite needs Vega to be loaded first.
  for (const std::string_view bundle : {"vega.min.js", "vega-lite.min.js"})
    for (const auto& [path, text] : charts)
      if (path.ends_with(bundle))
        out << "<script>" << text.substr(0, text.rfind("//# sourceMappingURL")) << "</script>\n";
}

}  // namespace

std::string markup_text(std::string_view text) {
  return replace_all(
      replace_all(replace_all(without_controls(text, TextUse::Data), "&", "&amp;"), "<", "&lt;"), ">",
      "&gt;");
}

std::string html_mark(std::string_view command) {
  return fmt::format("<!doctype html>\n<!-- Written by `tcosim {}`. -->\n", command);
}

void write_html(const study::PageRecord& page, std::string_view command, std::ostream& out,
                std::span<const EmbeddedFile> charts) {
  out << html_mark(command)
      << fmt::format(R"(<html lang=en>
<meta charset=utf-8>
<meta name=viewport content="width=device-width, initial-scale=1">
<meta http-equiv=Content-Security-Policy content="{}">
<link rel=icon href="data:,">
<title>{}</title>
)",
                     policy, markup_text(page.title));
  for (const auto& [path, text] : page_files())
    if (path.ends_with(".css")) out << "<style>\n" << text << "</style>\n";
  // The script collapses this element, so a viewer that runs no scripts still shows the result.
  out << "<main></main>\n<details id=plain open><summary>As plain text</summary><pre>"
      << markup_text(page.text) << "</pre></details>\n";
  write_charts(charts, out);
  out << "<script type=application/json id=data>"
      << replace_all(without_controls(page.data, TextUse::Data), "<", R"(\u003c)") << "</script>\n"
      << "<script type=importmap>" << import_map() << "</script>\n"
      << R"(<script type=module>import "page/main.js";</script>)" << "\n</html>\n";
}

}  // namespace tcosim::app
