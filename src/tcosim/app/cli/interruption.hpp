#pragma once

#include <string>

namespace tcosim::app {

/// While this lives, Ctrl-C prints `advice` and lets a sweep stop at its next design, so that its store is
/// closed with all that was simulated. The process then ends by that signal, as a shell expects. If the sweep
/// takes longer than a moment, it ends anyway, which a store survives.
class Interruption {
 public:
  explicit Interruption(std::string advice);
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  /// Throws if Ctrl-C has been pressed.
  static void check();

 private:
  std::string advice_;
  void (*before_)(int);
};

}  // namespace tcosim::app
