#pragma once

#include <span>
#include <string_view>

namespace tcosim::workload {

/// What a family's classes in transformers do, which its files do not say.
struct Family {
  /// Values of `model_type`, separated by spaces.
  std::string_view types;
  /// Words for what it always has, which families.cpp explains.
  std::string_view traits;
  /// Every key that its model class reads, as `key=default`, or alone if the default is null.
  std::string_view keys;
  /// Its row in module_names.cpp.
  std::string_view modules = "llama";
};

std::span<const Family> families();

}  // namespace tcosim::workload
