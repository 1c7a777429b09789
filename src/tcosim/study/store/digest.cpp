#include "tcosim/study/store/digest.hpp"

#include <chrono>
#include <fstream>

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tcosim::study {

Digest Digest::of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {{hash.high64, hash.low64}};
}

Digest Digest::of_file(const std::filesystem::path& path) {
  std::ifstream file;
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
    file.open(path, std::ios::binary);
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  std::string piece(std::size_t{1} << 16, '\0');
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0)
    XXH3_128bits_update(&state, piece.data(), file.gcount());
  if (!file.is_open() || file.bad())
    return of(fmt::format("{}", std::chrono::system_clock::now().time_since_epoch().count()));
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return {{hash.high64, hash.low64}};
}

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", words[0], words[1]); }

}  // namespace tcosim::study
