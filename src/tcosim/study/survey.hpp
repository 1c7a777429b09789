#pragma once

#include <set>

#include "tcosim/study/study.hpp"

namespace tcosim {

/// Of those that are evaluated, in all variants together.
inline constexpr std::size_t design_limit = 2'000'000;
inline constexpr std::size_t variant_limit = 256;

/// What a study's file asks for: a study for each combination of its top-level `vary`.
struct Survey {
  SourceFile file;
  /// The other files of the user's that it reads.
  std::set<std::filesystem::path> files;
  KeySpace space;
  std::vector<Study> variants;

  std::size_t effort() const { return variants.size() * variants[0].effort(); }
};

/// Reads a study's file, and checks every name, key and value in it.
Survey parse_survey(const SourceFile& file);

}  // namespace tcosim
