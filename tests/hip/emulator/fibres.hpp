// Runs a grid, and lets the lanes of a wavefront act together.
#pragma once

#include <span>

#include "tests/hip/emulator/hip_runtime.hpp"

namespace hip_emulator {

void run_grid(dim3 grid, int threads, int wave_size, const std::function<void()>& kernel);

/// Waits for every lane of this wavefront. The last to come calls `act` with each lane's `own`.
void with_whole_wave(void* own, void (*act)(std::span<void* const> lanes));

/// Ends the process, as a kernel's undefined behaviour might.
[[noreturn]] void fault(const char* what);

}  // namespace hip_emulator
