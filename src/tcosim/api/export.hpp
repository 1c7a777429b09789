#pragma once

/// Marks what a shared library shows. All else is hidden.
#define TCOSIM_API __attribute__((visibility("default")))
