#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace tcosim::study {

/// A 128-bit hash (XXH3).
struct Digest {
  static Digest of(std::string_view bytes);
  /// Hashes a whole file in chunks. A file that cannot be read twice, such as a pipe, gets a new digest each
  /// time.
  static Digest of_file(const std::filesystem::path& path);

  std::string hex() const;
  auto operator<=>(const Digest&) const = default;

  struct Hash {
    std::size_t operator()(const Digest& digest) const noexcept { return digest.words[0]; }
  };

  std::array<std::uint64_t, 2> words{};
};

/// The release, and a digest of the sources and the catalogue that it was built from.
std::string_view model_version();

}  // namespace tcosim::study
