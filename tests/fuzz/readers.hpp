#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tcosim::test {

/// Takes any bytes as a file of one format. It may throw `InputError` or `Infeasible`; all else is a fault.
struct FuzzedReader {
  /// `tools/fuzz` seeds it with the files that have this extension.
  std::string_view name;
  void (*read)(const std::string& bytes);

  /// Lets only faults out. Returns whether the bytes were accepted.
  bool survive(const std::string& bytes) const;
};

std::span<const FuzzedReader> fuzzed_readers();

}  // namespace tcosim::test
