#include "simulator/checkers/faults.hpp"

#include <fmt/format.h>

namespace triptych::simulator {
namespace {

const char* verb_of(const Deed& deed) { return deed.is_write ? "writes" : "reads"; }

std::int64_t divided_down(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

}  // namespace

std::size_t ArrayShape::bytes() const {
  std::size_t product = element_bytes;
  for (const std::size_t extent : extents) product *= extent;
  return product;
}

std::string ArrayShape::element_at(std::int64_t offset) const {
  std::int64_t index = divided_down(offset, static_cast<std::int64_t>(element_bytes));
  if (extents.empty() && index == 0) return name;
  std::string inner;
  for (std::size_t axis = extents.size(); axis > 1; --axis) {
    const auto extent = static_cast<std::int64_t>(extents[axis - 1]);
    const std::int64_t outer = index / extent;
    inner.insert(0, fmt::format("[{}]", index - outer * extent));
    index = outer;
  }
  return fmt::format("{}[{}]{}", name, index, inner);
}

Finding out_of_bounds(const Deed& deed, const ArrayShape& array, std::int64_t offset) {
  // A vector may start inside and end outside.
  const auto end = static_cast<std::int64_t>(array.bytes());
  const std::int64_t first_outside = offset < 0 ? offset : std::max(offset, end);
  const std::string limit =
      offset < 0 ? "starts at " + array.element_at(0) : "ends at " + array.element_at(end - 1);
  return {Status::out_of_bounds, deed.place,
          fmt::format("{} {} {}, which is out of bounds: {} {}.", deed.thread, verb_of(deed),
                      array.element_at(first_outside), array.name, limit),
          "Check each index against the array's size before you use it."};
}

Finding stray_pointer(const Deed& deed) {
  return {Status::out_of_bounds, deed.place,
          fmt::format("{} {} through a pointer that is null, or far from every array.", deed.thread,
                      verb_of(deed)),
          "Check how the pointer and its index are worked out."};
}

Finding changed_input(const Deed& deed, const std::string& element) {
  return {Status::out_of_bounds, deed.place,
          fmt::format("{} writes {}, so the kernel changed its input.", deed.thread, element),
          "Leave the inputs as they are, and work in the output or in a copy."};
}

Finding never_written(const Deed& deed, const std::string& element) {
  return {Status::uninitialised, deed.place,
          fmt::format("{} reads {}, which nothing has written.", deed.thread, element),
          "Give it a value first: a sum must start at 0, and so must the part of a tile that lies "
          "beyond the edge of the data."};
}

Finding as_harmless(Finding unwritten_read) {
  unwritten_read.cure = "At this size the value reaches no result, so it does no harm.";
  return unwritten_read;
}

Finding endless_loop(const Deed& deed, std::chrono::milliseconds time_limit) {
  return {Status::timed_out, deed.place,
          fmt::format("{} was still in this loop after {:g} s, and was stopped.", deed.thread,
                      std::chrono::duration<double>(time_limit).count()),
          "Make sure that the loop's condition becomes false; if it is only slow, raise "
          "--time-limit."};
}

void add_faults(Report& report, const std::optional<Finding>& unwritten_read,
                const std::optional<Finding>& fatal) {
  const bool is_race = fatal && fatal->status == Status::race;
  if (unwritten_read && !is_race) report.add_fault(*unwritten_read);
  if (fatal) report.add_fault(*fatal);
}

}  // namespace triptych::simulator
