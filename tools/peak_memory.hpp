#pragma once

#include <sys/resource.h>

namespace tcosim {

inline double peak_megabytes(int who = RUSAGE_SELF) {
  rusage usage{};
  getrusage(who, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

}  // namespace tcosim
