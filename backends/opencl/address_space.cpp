#include "backends/opencl/address_space.hpp"

#include <fmt/format.h>

#include <thread>

#include "common/host_machine.hpp"
#include "common/quantities.hpp"
#include "triptych/error.hpp"

namespace triptych::opencl {
namespace {

// PoCL 3 and 7 map up to 300 MiB of libraries, a stack and a heap of 72 MiB for each core's thread,
// and 125 MiB more for their first kernel.
constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t driver_bytes = 320 * mebibyte;
constexpr std::size_t bytes_per_thread = 80 * mebibyte;
constexpr std::size_t compiler_bytes = 192 * mebibyte;

}  // namespace

std::optional<detail::Obstacle> lack_of_room_for_drivers() {
  const std::size_t needed =
      driver_bytes + bytes_per_thread * std::thread::hardware_concurrency() + compiler_bytes;
  const std::size_t spare = spare_address_bytes();
  if (spare >= needed) return std::nullopt;
  return detail::Obstacle{
      fmt::format("a driver needs {} MiB of address space, and `ulimit -v` leaves {} MiB",
                  needed / mebibyte, spare / mebibyte),
      "raise that limit"};
}

void require_room_to_compile(std::size_t taken_bytes) {
  const std::size_t spare = spare_address_bytes();
  if (spare >= compiler_bytes && spare - compiler_bytes >= taken_bytes) return;
  const std::string array =
      taken_bytes > 0 ? fmt::format(" beside an array of {}", format_bytes(taken_bytes)) : "";
  throw Error(
      ErrorCode::out_of_memory,
      fmt::format("out of memory: `ulimit -v` leaves {} MiB, and the driver needs {} MiB{}; "
                  "raise that limit, or use smaller arrays",
                  spare / mebibyte, compiler_bytes / mebibyte, array));
}

}  // namespace triptych::opencl
