#include "tcosim/store/digest.hpp"

#include <chrono>
#include <fstream>

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tcosim {
namespace {

constexpr std::uintmax_t most_read_bytes = 64 << 20;

}  // namespace

Digest Digest::of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {{hash.high64, hash.low64}};
}

Digest Digest::of_file(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  // A pipe cannot be read again, so nothing that was stored may be taken for it.
  if (error) return of(fmt::format("{}", std::chrono::system_clock::now().time_since_epoch().count()));
  if (size > most_read_bytes)
    return of(fmt::format("{} {}", size, std::filesystem::last_write_time(path).time_since_epoch().count()));
  std::string bytes(size, '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return of(bytes);
}

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", words[0], words[1]); }

}  // namespace tcosim
