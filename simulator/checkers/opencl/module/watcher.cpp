// Groups, barriers and endless loops. watcher_memory.cpp has the reads and writes.
#include "simulator/checkers/opencl/module/watcher.hpp"

#include <fmt/format.h>
#include <oclgrind/Context.h>
#include <oclgrind/Memory.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

#include <algorithm>
#include <ctime>
#include <utility>

namespace triptych::simulator::opencl {
namespace {

constexpr std::uint64_t steps_between_clocks = 1 << 12;
/// One work-item may run for so small a part of the time limit before another gets its turn.
constexpr int turns_in_limit = 5;
/// How many basic blocks an overdue group is followed for, to see which loop it is in.
constexpr std::uint64_t steps_followed = 1 << 14;

constexpr const char* barrier_cure =
    "In OpenCL every work-item of a group must reach the same barrier. Do not return before it or "
    "put it in a branch: guard the reads and writes instead.";

std::chrono::nanoseconds processor_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

std::string coordinates(std::uint64_t number, Dim3 extents) {
  const std::uint64_t x = number % extents.x, y = number / extents.x % extents.y;
  if (extents.z > 1) return fmt::format("({}, {}, {})", x, y, number / extents.x / extents.y);
  return extents.y > 1 ? fmt::format("({}, {})", x, y) : std::to_string(x);
}

}  // namespace

Watcher::Watcher(const oclgrind::Context& context, const CodeMap& code, const CheckedLaunch& launch,
                 const Arrays& arrays)
    : Plugin(&context),
      code_(code),
      launch_(launch),
      local_shapes_(arrays.local),
      warps_(code.size()) {
  const Memory& memory = *context.getGlobalMemory();
  for (const auto& [address, buffer] : arrays.arguments) {
    global_.emplace(memory.extractBuffer(address),
                    Array{buffer->shape(), {buffer->size(), Space::global}, buffer});
  }
  for (const auto& [address, shape] : arrays.constants)
    global_.emplace(memory.extractBuffer(address), Array{shape, {shape.bytes(), Space::global}});
  races_.begin_launch();
}

Report Watcher::report() {
  for (const auto& [sites, found] : possible_peeks_) {
    if (!fatal_ && !races_.is_peek(found.first)) fatal_ = found.second;
  }
  Report report;
  add_faults(report, unwritten_read_, fatal_);
  for (const auto& [site, warning] : warnings_) {
    // Only a launch with no fault shows that a read of leftovers was harmless.
    if (report.faults.empty() || warning.status != Status::uninitialised)
      report.add_warning(warning);
  }
  for (SiteId site = 0; site < code_.size(); ++site) {
    const Counts& counts = warps_.counts()[site];
    const std::uint64_t events = counts.warp_steps + counts.global_loads.requests +
                                 counts.global_stores.requests + counts.shared_loads.requests +
                                 counts.shared_stores.requests;
    if (events > 0) report.profile.add(code_.at(site).place, counts);
  }
  return report;
}

void Watcher::workGroupBegin(const WorkGroup* group) {
  const Dim3 size = launch_.grid.block;
  items_.assign(std::size_t{size.x} * size.y * size.z, {});
  item_ = nullptr;
  local_.clear();
  for (const auto& [value, shape] : local_shapes_) {
    local_.emplace(
        group->getLocalMemory()->extractBuffer(group->getLocalMemoryAddress(value)),
        Array{shape, {shape.bytes(), Space::shared}, nullptr, WrittenBytes(shape.bytes())});
  }
  garbage_ = {};
  barrier_without_fence_ = {};
  ++groups_begun_;
  group_start_ = processor_time();
  races_.begin_block();
}

void Watcher::workGroupBarrier(const WorkGroup* /*group*/, std::uint32_t fences) {
  check_barrier();
  warps_.play();
  for (const Space space : {Space::global, Space::shared}) {
    const auto index = static_cast<std::size_t>(space);
    const bool is_fenced =
        (fences & (space == Space::shared ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE)) != 0;
    if (is_fenced) races_.barrier(space);
    barrier_without_fence_[index] = is_fenced ? nullptr : &code_.at(items_[0].barrier[0]);
  }
  for (Item& item : items_) item.barrier.clear();
}

void Watcher::check_barrier() {
  const auto waiting =
      std::ranges::find_if(items_, [](const Item& item) { return !item.barrier.empty(); });
  const auto absent = std::ranges::find_if(
      items_, [&](const Item& item) { return item.barrier != waiting->barrier; });
  if (absent == items_.end()) return;

  const auto name = [&](auto item) {
    return name_of_item(static_cast<unsigned>(item - items_.begin()), groups_begun_ - 1);
  };
  if (absent->barrier.empty()) {
    stop({Status::barrier, code_.at(waiting->barrier[0]).place,
          fmt::format("{} waits at a barrier that {} never reaches, for it has ended.",
                      name(waiting), name(absent)),
          barrier_cure});
  }
  // One barrier, in a function that the two called from different places, is two as well.
  const auto [own, others] = std::ranges::mismatch(waiting->barrier, absent->barrier);
  const SourceLine &place = code_.at(*own).place, &other = code_.at(*others).place;
  stop({Status::barrier, place,
        fmt::format("{} waits at the barrier at {}, and {} at the one at {}.", name(waiting),
                    describe(place, place), name(absent), describe(other, place)),
        barrier_cure, other});
}

void Watcher::workGroupComplete(const WorkGroup* /*group*/) { warps_.play(); }

void Watcher::enter(const WorkItem* item) {
  instruction_ = &code_.at(as_value(item->getCurrentInstruction()));
  if (item == item_) return;
  item_ = item;
  has_switched_items_ = true;
  const oclgrind::Size3 id = item->getLocalID();
  const Dim3 size = launch_.grid.block;
  thread_ = static_cast<unsigned>(id.x + size.x * (id.y + size.y * id.z));
}

void Watcher::instructionExecuted(const WorkItem* item, const llvm::Instruction* executed,
                                  const oclgrind::TypedValue& result) {
  if (item != item_) enter(item);
  // After a call or a return, the work-item's current instruction is already another.
  instruction_ = &code_.at(as_value(executed));
  Item& state = items_[thread_];
  if (instruction_->starts_block) {
    warps_.add(thread_, {instruction_->site, state.call_depth, Event::Kind::step});
    check_time();
  }
  if (instruction_->calls_users_function)
    warps_.add(thread_, {instruction_->site, state.call_depth, Event::Kind::call});
  state.call_depth = static_cast<std::uint16_t>(item->getCallStack().size());
  if (instruction_->is_fence) races_.fence();
  if (garbage_.exists()) note_use_of(garbage_.finish(*item, as_value(executed)));

  if (const auto& shape = instruction_->variable) {
    const std::size_t buffer = item->getPrivateMemory()->extractBuffer(result.getPointer());
    state.variables.resize(std::max(state.variables.size(), buffer + 1));
    state.variables[buffer] = {&*shape, WrittenBytes(shape->bytes())};
  }
  if (item->getState() == WorkItem::BARRIER) {
    state.barrier = {instruction_->site};
    for (auto calls = item->getCallStack(); !calls.empty(); calls.pop())
      state.barrier.push_back(code_.at(as_value(calls.top())).site);
  }
}

/// The loop starts at the first line, of the outermost function, that the group keeps coming to.
void Watcher::check_time() {
  if (!overdue_after_ && ++steps_ % steps_between_clocks == 0) {
    const std::chrono::nanoseconds now = processor_time();
    if (std::exchange(has_switched_items_, false)) turn_start_ = now;
    if (now - turn_start_ > launch_.time_limit / turns_in_limit)
      overdue_after_ = launch_.time_limit / turns_in_limit;
    if (now - group_start_ > launch_.time_limit) overdue_after_ = launch_.time_limit;
  }
  if (!overdue_after_) return;
  const std::pair rank(items_[thread_].call_depth, instruction_->place.line);
  if (rank.second > 0 && rank < loop_rank_) {
    loop_rank_ = rank;
    loop_head_ = instruction_->place;
  }
  if (++overdue_steps_ == steps_followed)
    stop(endless_loop({deed(false).thread, loop_head_}, *overdue_after_));
}

/// Oclgrind's own checks. Those of bounds and of barriers are made above, in more detail.
void Watcher::log(oclgrind::MessageType /*type*/, const char* message) {
  if (fatal_) return;
  const std::string text = message;
  const auto says = [&](const char* words) { return text.find(words) != std::string::npos; };
  const auto line_from = [&](std::size_t start) {
    return text.substr(start, text.find('\n', start) - start);
  };
  if (says("FATAL ERROR")) {
    // Oclgrind has already left the kernel.
    fatal_ = {Status::unsupported, {}, "Oclgrind cannot run it: " + line_from(text.find('\n') + 1)};
  } else if (says("not aligned") || says("Unaligned")) {
    enter(item_);
    stop({Status::crashed, instruction_->place,
          deed(false).thread + " uses an address that is no multiple of its type's size.",
          "A float4 pointer needs an index that is a multiple of 4 floats; vload4 and vstore4 take "
          "any."});
  } else if (says("(async copy)") || says("without waiting") || says("Invalid wait event")) {
    stop({Status::barrier, instruction_->place, line_from(0) + ".",
          "Every work-item of a group must make the same copies, and wait for them."});
  }
}

std::string Watcher::name_of_item(unsigned thread, std::uint64_t group) const {
  return fmt::format("work-item {} of group {}", coordinates(thread, launch_.grid.block),
                     coordinates(group, launch_.grid.blocks));
}

Deed Watcher::deed(bool is_write) const {
  return {name_of_item(thread_, groups_begun_ - 1), instruction_->place, is_write};
}

/// Oclgrind catches this exception, logs it, and ends the launch.
void Watcher::stop(Finding fault) {
  fatal_ = std::move(fault);
  throw oclgrind::FatalError("a fault was found", __FILE__, __LINE__);
}

}  // namespace triptych::simulator::opencl
