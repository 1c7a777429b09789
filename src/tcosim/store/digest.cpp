#include "tcosim/store/digest.hpp"

#include <chrono>

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tcosim/store/file_content.hpp"

namespace tcosim {
namespace {

constexpr std::uintmax_t most_read_bytes = 64 << 20;

}  // namespace

Digest Digest::of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {{hash.high64, hash.low64}};
}

Digest Digest::of_file(const std::filesystem::path& path) {
  if (const std::optional<std::string> bytes = content_of(path, most_read_bytes)) return of(*bytes);
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  // A pipe cannot be read again, so nothing that was stored may be taken for it.
  if (error) return of(fmt::format("{}", std::chrono::system_clock::now().time_since_epoch().count()));
  return of(fmt::format("{} {}", size, std::filesystem::last_write_time(path).time_since_epoch().count()));
}

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", words[0], words[1]); }

}  // namespace tcosim
