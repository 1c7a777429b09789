#pragma once

#include <string>
#include <vector>

namespace tcosim::app {

struct CommandWords {
  std::string name;
  std::vector<std::string> flags;
};

/// For bash, and for zsh through its emulation of bash's completion.
std::string completion_script(const std::vector<CommandWords>& commands);

}  // namespace tcosim::app
