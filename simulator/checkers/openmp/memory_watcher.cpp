#include "simulator/checkers/openmp/memory_watcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "simulator/analysis/source_lines.hpp"
#include "simulator/checkers/openmp/assigned_name.hpp"

namespace triptych::simulator::openmp {
namespace {

/// No program has memory this near to a null pointer.
constexpr std::uintptr_t lowest_address = 1 << 16;
/// What malloc keeps for itself before each block.
constexpr std::size_t heap_header = 8;

std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

bool writes(Use use) {
  return use == Use::write || use == Use::atomic_write || use == Use::atomic_update;
}
bool needs_value(Use use) {
  return use == Use::read || use == Use::atomic_read || use == Use::atomic_update;
}
bool is_atomic(Use use) { return use >= Use::atomic_read; }

bool fits(std::int64_t offset, std::size_t bytes, std::size_t size) {
  return offset >= 0 && bytes <= size && static_cast<std::size_t>(offset) <= size - bytes;
}

/// Fewer bytes have that value by chance too often.
bool looks_unwritten(const std::byte* at, std::size_t bytes) {
  const auto is_filling = [](std::byte each) { return each == std::byte{unwritten_byte}; };
  return (bytes == 4 || bytes == 8) && std::all_of(at, at + bytes, is_filling);
}

std::string verb_of(const Access& access) {
  return fmt::format("{}{}", access.is_atomic ? "atomically " : "",
                     access.is_write ? "writes" : "reads");
}

const char* cure_for(const Access& later, const Access& earlier, bool is_variable) {
  if (later.is_in_task || earlier.is_in_task) {
    return "Wait for the task with `taskwait`, order the two with `depend`, or give the task its "
           "own copy with `firstprivate`.";
  }
  if (is_variable) {
    return "What is declared outside a parallel region is shared: declare it inside, or name it in "
           "`private` or `reduction`. If it must be shared, use `omp atomic` or a barrier.";
  }
  return "Give each thread its own elements, update them under `omp atomic` or `omp critical`, or "
         "put a barrier between the two (`nowait` takes one away).";
}

}  // namespace

MemoryWatcher::MemoryWatcher(Scheduler& scheduler, const std::vector<CheckedBuffer*>& buffers)
    : scheduler_(scheduler) {
  for (CheckedBuffer* buffer : buffers) {
    arrays_.push_back(
        {buffer, number_of(buffer->data()), {buffer->data(), buffer->data() + buffer->size()}});
  }
}

void MemoryWatcher::watch(const void* at, std::size_t bytes, Use use) {
  if (bytes == 0) return;
  if (writes(use)) settle();
  if (const Array* array = array_near(number_of(at))) {
    check_array(*array, number_of(at), bytes, use);
    if (array->buffer->is_read_only) return;  // reads alone cannot race
  } else {
    check_own_memory(static_cast<const std::byte*>(at), bytes, use);
  }
  // Outside a team, an access follows all earlier ones, and all later ones follow it.
  if (scheduler_.has_other_threads()) check_order(static_cast<const std::byte*>(at), bytes, use);
}

MemoryWatcher::Array* MemoryWatcher::array_near(std::uintptr_t address) {
  for (Array& array : arrays_) {
    const std::size_t margin = array.buffer->margin();
    if (address - (array.start - margin) < array.at_launch.size() + 2 * margin) return &array;
  }
  return nullptr;
}

const MemoryWatcher::Heap::value_type* MemoryWatcher::heap_block_near(
    std::uintptr_t address) const {
  const auto after = heap_.upper_bound(address + heap_header);
  if (after == heap_.begin()) return nullptr;
  const Heap::value_type& block = *std::prev(after);
  return address < block.first + block.second.bytes + heap_margin ? &block : nullptr;
}

void MemoryWatcher::check_array(const Array& array, std::uintptr_t address, std::size_t bytes,
                                Use use) {
  CheckedBuffer& buffer = *array.buffer;
  const auto offset = static_cast<std::int64_t>(address - array.start);
  if (!fits(offset, bytes, buffer.size()))
    throw Fault{out_of_bounds(deed(use), buffer.shape(), offset)};
  if (writes(use) && buffer.is_read_only)
    throw Fault{changed_input(deed(use), buffer.shape().element_at(offset))};

  // Some intrinsics write without calling a hook, so the value must be the old one too.
  if (needs_value(use) && !unwritten_read && !buffer.written.has_any(offset, bytes) &&
      std::memcmp(buffer.data() + offset, &array.at_launch[offset], bytes) == 0) {
    unwritten_read = never_written(deed(use), buffer.shape().element_at(offset));
  }
  if (!writes(use)) return;
  buffer.written.mark(offset, bytes);
  if (bytes >= buffer.element_bytes)
    last_result_ = {&buffer, static_cast<std::size_t>(offset), scheduler_.here()};
}

/// No hook sees a read of a plain local variable. But as a float its filling is so large that it
/// survives being added to, and so shows in the result.
void MemoryWatcher::check_result() {
  const auto [buffer, offset, site] = *std::exchange(last_result_, std::nullopt);
  if (unwritten_read || !looks_unwritten(buffer->data() + offset, buffer->element_bytes)) return;
  unwritten_read = {
      Status::uninitialised, scheduler_.calls().line_of(site),
      fmt::format("{} writes to {} what comes from a variable that was never given a value.",
                  scheduler_.who(), buffer->shape().element_at(static_cast<std::int64_t>(offset))),
      "Give it a value first: a sum must start at 0, and a `private` variable starts with none."};
}

void MemoryWatcher::check_own_memory(const std::byte* at, std::size_t bytes, Use use) {
  const std::uintptr_t address = number_of(at);
  Thread& thread = scheduler_.thread();
  const Heap::value_type* block = nullptr;
  if (thread.fiber->holds(address)) {
    thread.stack_reached = std::min(thread.stack_reached, address);
  } else if (address < lowest_address) {
    throw Fault{stray_pointer(deed(use))};
  } else {
    block = heap_block_near(address);
  }
  const std::int64_t offset =
      block != nullptr ? static_cast<std::int64_t>(address - block->first) : 0;
  if (block != nullptr && !fits(offset, bytes, block->second.bytes))
    throw Fault{out_of_bounds(deed(use), shape_of(block->second, bytes), offset)};

  if (!needs_value(use) || unwritten_read || is_copying_back || !looks_unwritten(at, bytes)) return;
  // The standard library copies objects whose unused parts have no value.
  if (scheduler_.calls().own_line_of(scheduler_.here()).line == 0) return;
  if (block != nullptr) {
    unwritten_read = never_written(deed(use), shape_of(block->second, bytes).element_at(offset));
  } else if (scheduler_.is_on_a_stack(address)) {
    unwritten_read = never_written(deed(use), "a local variable or array");
  }
}

void MemoryWatcher::check_order(const std::byte* at, std::size_t bytes, Use use) {
  const Strand& strand = scheduler_.strand();
  const Access access{.epoch = strand.epoch,
                      .site = scheduler_.here(),
                      .thread = static_cast<std::uint16_t>(scheduler_.thread().number),
                      .is_write = writes(use),
                      .is_atomic = is_atomic(use),
                      .is_in_task = strand.creator != nullptr};
  const std::optional<Conflict> conflict =
      shadow_.record(number_of(at), bytes, access, strand.clock);
  if (!conflict) return;
  if (use != Use::write || !conflict->earlier.is_write || conflict->earlier.is_atomic)
    throw Fault{race_between(access, *conflict, bytes)};
  second_write_ = {access, *conflict, at, {at, at + bytes}};
}

void MemoryWatcher::compare_writes() {
  const SecondWrite write = *std::exchange(second_write_, std::nullopt);
  const std::size_t bytes = write.before.size();
  if (std::memcmp(write.at, write.before.data(), bytes) != 0)
    throw Fault{race_between(write.access, write.conflict, bytes)};
  if (!warned_of_.insert(scheduler_.calls().address_of(write.access.site)).second) return;
  warnings.push_back(race_between(write.access, write.conflict, bytes));
  warnings.back().cure =
      "Both store the same value, which is harmless for a flag. If every thread runs the whole "
      "loop, `omp parallel` lacks its `for`; otherwise check the index.";
}

void MemoryWatcher::add_heap_block(const void* block, std::size_t bytes) {
  const std::uintptr_t start = number_of(block), end = start + bytes + heap_margin;
  // Blocks that a library has freed, unseen.
  if (const auto* old = heap_block_near(start)) heap_.erase(old->first);
  heap_.erase(heap_.lower_bound(start), heap_.lower_bound(end));
  heap_[start] = {bytes, scheduler_.here()};
  shadow_.forget(start, start + bytes);
}

void MemoryWatcher::remove_heap_block(const void* block) {
  settle();
  const auto found = heap_.find(number_of(block));
  if (found == heap_.end()) return;
  shadow_.forget(found->first, found->first + found->second.bytes);
  heap_.erase(found);
}

void MemoryWatcher::mark_changed_bytes() {
  for (const Array& array : arrays_) {
    for (std::size_t at = 0; at < array.at_launch.size(); ++at) {
      if (array.buffer->data()[at] != array.at_launch[at]) array.buffer->written.mark(at, 1);
    }
  }
}

Deed MemoryWatcher::deed(Use use) {
  return {scheduler_.who(), scheduler_.calls().line_of(scheduler_.here()), writes(use)};
}

/// Its type is not known, so the access that is being reported stands for an element.
ArrayShape MemoryWatcher::shape_of(const HeapBlock& block, std::size_t element_bytes) {
  if (element_bytes > sizeof(double) || block.bytes % element_bytes != 0) element_bytes = 1;
  const SourceLine place = scheduler_.calls().line_of(block.site);
  return {fmt::format("(the array from {})", describe(place, place)),
          element_bytes,
          {block.bytes / element_bytes}};
}

Finding MemoryWatcher::race_between(const Access& later, const Conflict& conflict,
                                    std::size_t bytes) {
  const auto& [earlier, address] = conflict;
  const SourceLine place = scheduler_.calls().line_of(later.site);
  const SourceLine other = scheduler_.calls().line_of(earlier.site);
  std::string element;
  if (const Array* array = array_near(address)) {
    element = array->buffer->shape().element_at(address - array->start);
  } else if (const auto* block = heap_block_near(address)) {
    element = shape_of(block->second, bytes).element_at(address - block->first);
  }
  const bool is_variable = element.empty();
  if (is_variable) {
    element = assigned_name(text_of(later.is_write ? place : other)).value_or("a shared variable");
  }
  const auto who = [](const Access& access, const char* task) {
    return access.is_in_task ? task : fmt::format("thread {}", access.thread);
  };
  return {Status::race, place,
          fmt::format("{} {} {} at {}, and {} {} it at {}, with nothing to order them.",
                      who(later, "a task"), verb_of(later), element, describe(place, place),
                      who(earlier, later.is_in_task ? "another task" : "a task"), verb_of(earlier),
                      describe(other, place)),
          cure_for(later, earlier, is_variable), other};
}

}  // namespace triptych::simulator::openmp
