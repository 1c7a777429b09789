#pragma once

#include <span>
#include <string_view>

namespace tcosim {

/// What a family's model class does, which its files do not say.
struct Family {
  /// Values of `model_type`, separated by spaces.
  std::string_view types;
  /// Words for what it always has, which families.cpp explains.
  std::string_view traits;
  /// Values of the keys that a file may leave out.
  std::string_view defaults;
};

std::span<const Family> families();

}  // namespace tcosim
