#pragma once

#include "tcosim/base/keys.hpp"

namespace tcosim {

enum class Warmth : std::uint8_t { None, Activations, All };
constexpr auto names_of(Warmth /*unused*/) { return name_list("none", "activations", "all"); }

/// How times were measured, which is no part of any chip. `setup_keys` says what each member means.
struct Setup {
  std::int64_t version = 1;
  Seconds overhead;
  Warmth warm = Warmth::None;
  std::int64_t weight_copies = 1;
};

Keys setup_keys(Setup& setup);

}  // namespace tcosim
