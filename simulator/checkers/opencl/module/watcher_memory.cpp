// Reads and writes: their bounds, their values and their order.
#include <fmt/format.h>
#include <oclgrind/Memory.h>
#include <oclgrind/WorkItem.h>

#include <cstring>

#include "simulator/checkers/opencl/module/watcher.hpp"

namespace triptych::simulator::opencl {
namespace {

Space space_of(const oclgrind::Memory& memory) {
  return memory.getAddressSpace() == oclgrind::AddrSpaceLocal ? Space::shared : Space::global;
}

/// Oclgrind's address is a buffer's number and an offset. A negative index borrows from the number.
struct Location {
  std::size_t buffer;
  std::int64_t offset;
};

Location locate(const oclgrind::Memory& memory, std::size_t address) {
  const std::size_t half_range = memory.extractOffset(SIZE_MAX) / 2 + 1;
  return {memory.extractBuffer(address + half_range),
          static_cast<std::int64_t>(memory.extractOffset(address + half_range) - half_range)};
}

}  // namespace

void Watcher::memoryLoad(const Memory* memory, const WorkItem* item, std::size_t address,
                         std::size_t bytes) {
  watch(item, {memory, address, bytes, AccessKind::read});
}

void Watcher::memoryStore(const Memory* memory, const WorkItem* item, std::size_t address,
                          std::size_t bytes, const std::uint8_t* value) {
  watch(item, {memory, address, bytes, AccessKind::write, value});
}

/// Oclgrind reports each atomic as a load first.
void Watcher::memoryAtomicLoad(const Memory* memory, const WorkItem* item,
                               oclgrind::AtomicOp operation, std::size_t address,
                               std::size_t bytes) {
  const bool exchanges = operation == oclgrind::AtomicXchg;
  const Touch touch{memory, address, bytes, AccessKind::atomic, nullptr, !exchanges};
  watch(item, touch);
  // An exchange is how a lock is given up.
  if (exchanges)
    races_.release(check_place(touch).history, memory->extractOffset(address), thread_);
}

void Watcher::memoryLoad(const Memory* memory, const WorkGroup* /*group*/, std::size_t address,
                         std::size_t bytes) {
  check_place({memory, address, bytes, AccessKind::read, nullptr, false});
}

void Watcher::memoryStore(const Memory* memory, const WorkGroup* /*group*/, std::size_t address,
                          std::size_t bytes, const std::uint8_t* /*value*/) {
  check_place({memory, address, bytes, AccessKind::write});
}

void Watcher::watch(const WorkItem* item, const Touch& touch) {
  if (touch.bytes == 0) return;
  enter(item);
  if (garbage_.exists()) follow_garbage(touch);
  if (touch.memory->getAddressSpace() == oclgrind::AddrSpacePrivate) return watch_private(touch);
  Array& array = check_place(touch);
  const bool is_writable =
      array.buffer != nullptr ? !array.buffer->is_read_only : array.local_bytes.has_value();
  if (is_writable) check_order(array, touch);

  if (touch.kind == AccessKind::atomic || instruction_->reads_constant_memory) return;
  const auto kind = touch.kind == AccessKind::read ? Event::Kind::load : Event::Kind::store;
  warps_.add(thread_,
             {instruction_->site, items_[thread_].call_depth, kind, space_of(*touch.memory),
              static_cast<std::uint32_t>(touch.bytes), touch.address});
}

void Watcher::watch_private(const Touch& touch) {
  const auto [buffer, offset] = locate(*touch.memory, touch.address);
  const bool is_write = touch.kind == AccessKind::write;
  std::vector<PrivateVariable>& variables = items_[thread_].variables;
  const bool is_known = buffer < variables.size() && variables[buffer].shape != nullptr;
  if (!touch.memory->isAddressValid(touch.address, touch.bytes)) {
    stop(is_known ? out_of_bounds(deed(is_write), *variables[buffer].shape, offset)
                  : stray_pointer(deed(is_write)));
  }
  if (!is_known) return;  // a struct that the kernel was given

  auto& [shape, written] = variables[buffer];
  if (is_write) {
    written.mark(offset, touch.bytes);
  } else if (instruction_->loads_a_scalar && !written.has_any(offset, touch.bytes) &&
             !shape->name.empty()) {
    read_unwritten(touch, shape->element_at(offset));
  }
}

Watcher::Array& Watcher::check_place(const Touch& touch) {
  const auto [buffer, offset] = locate(*touch.memory, touch.address);
  const bool is_write = touch.kind != AccessKind::read;
  auto& arrays = space_of(*touch.memory) == Space::shared ? local_ : global_;
  const auto found = arrays.find(buffer);
  if (found == arrays.end()) stop(stray_pointer(deed(is_write)));
  Array& array = found->second;
  if (offset < 0 || !touch.memory->isAddressValid(touch.address, touch.bytes))
    stop(out_of_bounds(deed(is_write), array.shape, offset));
  if (is_write && array.buffer != nullptr && array.buffer->is_read_only)
    stop(changed_input(deed(true), array.shape.element_at(offset)));

  if (array.buffer == nullptr && !array.local_bytes) return array;
  WrittenBytes& written = array.buffer != nullptr ? array.buffer->written : *array.local_bytes;
  if (touch.needs_value && !written.has_any(offset, touch.bytes))
    read_unwritten(touch, array.shape.element_at(offset));
  if (is_write) written.mark(offset, touch.bytes);
  return array;
}

void Watcher::read_unwritten(const Touch& touch, const std::string& element) {
  if (unwritten_read_) return;
  const auto read = std::make_shared<const Finding>(never_written(deed(false), element));
  const bool is_global = touch.memory->getAddressSpace() == oclgrind::AddrSpaceGlobal;
  if (is_global || touch.kind == AccessKind::atomic) return note_use_of(read);
  garbage_.read_unwritten(read);
  warnings_.try_emplace(instruction_->site, as_harmless(*read));
}

void Watcher::follow_garbage(const Touch& touch) {
  const unsigned space = touch.memory->getAddressSpace();
  const Garbage::Bytes bytes{space == oclgrind::AddrSpacePrivate ? item_ : nullptr, touch.address,
                             touch.bytes};
  if (touch.kind != AccessKind::write && space != oclgrind::AddrSpaceGlobal) garbage_.read(bytes);
  if (touch.kind == AccessKind::read) return;
  const Garbage::Origin stored = garbage_.used_by(*item_, as_value(item_->getCurrentInstruction()));
  if (space != oclgrind::AddrSpaceGlobal) return garbage_.write(bytes, stored);
  // A store out of bounds reaches no result, and is itself the fault.
  if (touch.memory->isAddressValid(touch.address, touch.bytes)) note_use_of(stored);
}

void Watcher::note_use_of(const Garbage::Origin& garbage) {
  if (garbage && !unwritten_read_) unwritten_read_ = *garbage;
}

void Watcher::check_order(Array& array, const Touch& touch) {
  const std::optional<Race> race =
      races_.access(array.history, touch.memory->extractOffset(touch.address), touch.bytes,
                    {touch.kind, thread_, instruction_->site, instruction_->is_volatile});
  if (!race) return;
  if (race->is_between_writes() &&
      std::memcmp(touch.memory->getPointer(touch.address), touch.value, touch.bytes) == 0) {
    if (!warnings_.contains(instruction_->site))
      warnings_[instruction_->site] = describe_race(*race, array, true);
  } else if (race->earlier.kind == AccessKind::write || race->later.kind == AccessKind::write) {
    stop(describe_race(*race, array, false));
  } else if (const std::pair sites(race->earlier.site, race->later.site);
             !possible_peeks_.contains(sites)) {
    possible_peeks_.emplace(sites, std::pair(*race, describe_race(*race, array, false)));
  }
}

Finding Watcher::describe_race(const Race& race, const Array& array, bool same_value) const {
  const auto space = static_cast<std::size_t>(race.space);
  const RaceNames names{array.shape.element_at(static_cast<std::int64_t>(race.offset)),
                        name_of_item(race.earlier.thread, race.earlier_block),
                        name_of_item(race.later.thread, race.later_block),
                        code_.at(race.earlier.site).place, code_.at(race.later.site).place};
  const char* const cure = race.space == Space::shared ? "barrier(CLK_LOCAL_MEM_FENCE)"
                                                       : "barrier(CLK_GLOBAL_MEM_FENCE)";
  const Dialect dialect{"work-group", cure, nullptr, "atomic_add"};
  Finding finding = describe(race, names, dialect, same_value);
  const Instruction* const barrier = barrier_without_fence_[space];
  if (barrier != nullptr && !same_value && race.earlier_block == race.later_block) {
    finding.cure += fmt::format(" The barrier at {} lacks that flag, so it does not order {}.",
                                describe(barrier->place, finding.place), array.shape.name);
  }
  return finding;
}

}  // namespace triptych::simulator::opencl
