#include "tcosim/validate/setup.hpp"

namespace tcosim {

Keys setup_keys(Setup& setup) {
  Keys keys;
  keys.add_version(setup.version);
  keys.add("overhead", setup.overhead, "us", "What the timer and the host add to each measurement.")
      .between(0, 1);
  keys.add("warm", setup.warm, "The tensors that start in a chip's cache, if together they fit it.");
  keys.add("weight_copies", setup.weight_copies, "Copies of the weights that the runs take in turn.")
      .between(1, 1 << 20);
  return keys;
}

}  // namespace tcosim
