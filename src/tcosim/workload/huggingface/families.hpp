#pragma once

#include <span>
#include <string_view>

namespace tcosim::workload {

/// A model family: what its classes in transformers do, which a `config.json` does not state.
struct Family {
  /// Values of `model_type`, separated by spaces.
  std::string_view types;
  /// The family's fixed features, separated by spaces. families.cpp lists them.
  std::string_view traits;
  /// Every key that its model class reads, as `key=default`, or alone if the default is null.
  std::string_view keys;
  /// The name of the family's layout in module_names.cpp.
  std::string_view modules = "llama";
};

std::span<const Family> families();

}  // namespace tcosim::workload
