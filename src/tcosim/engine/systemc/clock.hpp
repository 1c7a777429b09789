#pragma once

#include <systemc>

#include "tcosim/engine/systemc/ticks.hpp"

// SystemC's unit of time stands for a tick, so that no clock's period is rounded.

namespace tcosim::engine {

inline sc_core::sc_time span_of(Ticks ticks) { return sc_core::sc_time::from_value(ticks); }
inline Ticks ticks_in(const sc_core::sc_time& time) { return static_cast<Ticks>(time.value()); }
inline Ticks now() { return ticks_in(sc_core::sc_time_stamp()); }

/// Notifies at that time, or at once if it has passed.
inline void notify_at(sc_core::sc_event& event, Ticks time) {
  event.notify(span_of(std::max<Ticks>(0, time - now())));
}

}  // namespace tcosim::engine
