#include "simulator/cuda/runtime/monitor.hpp"

#include <fmt/format.h>

#include "simulator/analysis/source_lines.hpp"
#include "simulator/cuda/runtime/grid.hpp"
#include "simulator/cuda/runtime/names.hpp"

namespace triptych::simulator::cuda {
namespace {

constexpr Dialect cuda_words{"block", "__syncthreads()", "__syncwarp()", "atomicAdd"};
/// Each costs a look-up of its line, and an unrolled kernel can have thousands.
constexpr std::size_t most_suspicions = 64;

std::size_t digest_of(const Monitor::OpenWrite& write) {
  const auto* const bytes = reinterpret_cast<const char*>(write.region->base + write.offset);
  return std::hash<std::string_view>{}({bytes, write.bytes});
}

/// Whether a line may only take an address, as `&row[i]` does, or index all rows through the first.
bool excuses_subscript(const std::string& line) {
  for (std::size_t at = 0; (at = line.find('&', at)) != std::string::npos; at += 2) {
    if (line[at + 1] != '&' && line[at + 1] != ' ') return true;
  }
  return line.empty() || line.find("[0][") != std::string::npos;
}

}  // namespace

void Monitor::begin_use(Region& region) {
  region.launch = launch_;
  region.read = region.stored = {};
  (region.kind == MemoryKind::shared ? used_shared_ : used_global_).push_back(&region);
  if (region.kind != MemoryKind::shared || &region == device().dynamic_shared) return;

  static_shared_bytes_ += region.bytes;
  const std::size_t total = static_shared_bytes_ + grid_.launch().shared_bytes;
  const std::size_t allowed =
      device().shared_bytes_requested > 0 ? limits::shared_bytes_on_request : limits::shared_bytes;
  const bool compiles = static_shared_bytes_ <= limits::shared_bytes;
  if (compiles && total <= allowed) return;
  grid_.fail({compiles ? Status::crashed : Status::compile_error, device().code.current_line(),
              fmt::format("with {}, {} needs {} bytes of shared memory, but a block may have {}.",
                          region.name.text, grid_.kernel_name(), total,
                          compiles ? allowed : limits::shared_bytes),
              "Make the tiles smaller."});
}

void Monitor::clear_shared_memory() {
  for (Region* const region : used_shared_) {
    const Extent stored = std::exchange(region->stored, {});
    if (stored.end > 0) region->mark_unwritten(stored.begin, stored.end - stored.begin);
  }
}

void Monitor::check_written(Region& region, std::size_t offset, std::size_t bytes,
                            const Access& access) {
  if (!region.is_unwritten(offset, bytes)) return;
  // Zero is what a GPU most often gives, and is safe as an index.
  std::fill_n(region.base + offset, bytes, device().leftovers);
  if (region.kind == MemoryKind::shared) region.stored.add(offset, bytes);
  if (unwritten_reads_.contains(access.site) || unwritten_reads_.size() == most_suspicions) return;
  const char* const cure =
      region.kind == MemoryKind::shared
          ? "Shared memory starts with leftovers: let every element that is read be written first, "
            "with zeros past the edge of the data."
          : "New memory is not zero: fill it first, with cudaMemcpy, cudaMemset or a kernel. If a "
            "kernel was to fill it, check that kernel's index.";
  unwritten_reads_[access.site] = {
      &region,
      {Status::uninitialised, device().code.current_line(),
       fmt::format("{} {} {}, which was never written.", grid_.name_of(access.thread),
                   access.kind == AccessKind::read ? "reads" : "atomically updates",
                   element_name(region, static_cast<std::ptrdiff_t>(offset), bytes)),
       cure}};
}

void Monitor::note_bad_subscript(unsigned thread, std::ptrdiff_t index, std::string_view array_type,
                                 Address code) {
  // A loop that goes on past the end would overwrite its own variables.
  if (bad_subscript_ && code == bad_subscript_at_) grid_.fail(*bad_subscript_);
  if (bad_subscript_ || excused_subscripts_.contains(code)) return;
  const SourceLine place = device().code.line_of(code);
  if (excuses_subscript(text_of(place))) {
    excused_subscripts_.insert(code);
    return;
  }
  bad_subscript_at_ = code;
  bad_subscript_ = {Status::out_of_bounds, place,
                    fmt::format("{} uses the index {} in an array or a row of type {}.",
                                grid_.name_of(thread), index, array_type),
                    "Keep each index below the size that is declared for it."};
}

void Monitor::note_race(const Race& race, const Region& region, std::size_t offset,
                        std::size_t bytes) {
  const RaceKey key{race.later.site, race.earlier.site, &region};
  auto known = suspicions_.find(key);
  if (known == suspicions_.end()) {
    if (suspicions_.size() == most_suspicions) return;
    const Suspicion first{race, bytes, device().code.current_line(), !race.is_between_writes()};
    known = suspicions_.emplace(key, first).first;
    order_found_.push_back(key);
  }
  if (known->second.is_harmful) return;
  open_write_ = {race, &region, offset, bytes};
  open_write_->digest = digest_of(*open_write_);
}

void Monitor::settle_write(bool may_be_yet_to_come) {
  const OpenWrite write = *std::exchange(open_write_, std::nullopt);
  const Race& race = write.race;
  if (digest_of(write) != write.digest) {
    Suspicion& suspicion = suspicions_.at({race.later.site, race.earlier.site, write.region});
    if (!suspicion.is_harmful) suspicion.race = race;
    suspicion.is_harmful = true;
  } else if (may_be_yet_to_come) {
    open_write_ = write;
  }
}

Finding Monitor::finding_of(const Region& region, const Suspicion& suspicion) const {
  const Race& race = suspicion.race;
  const RaceNames names{
      element_name(region, static_cast<std::ptrdiff_t>(race.offset), suspicion.bytes),
      grid_.name_of(race.earlier.thread, race.earlier_block),
      grid_.name_of(race.later.thread, race.later_block),
      device().code.line_of(device().sites[race.earlier.site].code), suspicion.place};
  return describe(race, names, cuda_words, !suspicion.is_harmful);
}

void Monitor::report_findings(bool ran_to_end) {
  if (bad_subscript_) device().add_fault(*bad_subscript_);
  std::set<const Region*> raced;
  for (const RaceKey& key : order_found_) {
    const Suspicion& suspicion = suspicions_.at(key);
    const Region& region = *std::get<const Region*>(key);
    if (races_.is_peek(suspicion.race)) continue;
    if (suspicion.is_harmful) {
      raced.insert(&region);
      device().add_fault(finding_of(region, suspicion));
    } else {
      device().add_warning(finding_of(region, suspicion));
    }
  }
  // Had the launch gone on, another thread might have written it, which would make it a race.
  if (!ran_to_end) return;
  for (const auto& [site, read] : unwritten_reads_) {
    if (!raced.contains(read.region)) device().add_fault(read.finding);
  }
}

void Monitor::record_uses(const Stream& stream) {
  for (Region* const region : used_global_) {
    device().streams.use(stream, *region, region->stored, true, grid_.launch().made_at, "kernel");
    device().streams.use(stream, *region, region->read, false, grid_.launch().made_at, "kernel");
  }
}

}  // namespace triptych::simulator::cuda
