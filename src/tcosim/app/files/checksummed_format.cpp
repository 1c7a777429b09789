#include "tcosim/app/files/checksummed_format.hpp"

#include <fmt/format.h>

#include "tcosim/app/files/output_file.hpp"
#include "tcosim/study/store/digest.hpp"
#include "tcosim/study/store/file_content.hpp"

namespace tcosim::app {
namespace {

/// Far more than any page, timeline or chip that tcosim writes.
constexpr std::uintmax_t most_bytes = 1 << 30;

}  // namespace

std::string ChecksummedFormat::checksum_of(std::string_view text) const {
  return fmt::format("{}{}{}", before_, study::Digest::of(text).hex(), after_);
}

std::string ChecksummedFormat::with_checksum(std::string text) const {
  text.insert(mark_.size(), checksum_of(text));
  return text;
}

Provenance ChecksummedFormat::operator()(const std::filesystem::path& path) const {
  if (!opening_of(path).starts_with(mark_)) return Provenance::Foreign;
  std::string text = study::content_of(path, most_bytes).value_or("");
  const std::size_t place = text.find(before_);
  if (place == std::string::npos) return Provenance::Unverifiable;
  const std::string checksum = text.substr(place, checksum_of("").size());
  text.erase(place, checksum.size());
  return checksum == checksum_of(text) ? Provenance::Unedited : Provenance::Edited;
}

}  // namespace tcosim::app
