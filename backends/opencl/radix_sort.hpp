// The launches of the radix sort, for `sort` and `argsort`.
#pragma once

#include "backends/opencl/queue.hpp"

namespace triptych::opencl {

/// It needs a work-item for each digit, and local memory for their counters.
bool has_room_for_radix_sort(const Device& device);

enum class Moved { keys, positions };

void radix_sort(Queue& queue, const Call& call, Moved moved);

}  // namespace triptych::opencl
