#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "backends/core/bound_arguments.hpp"
#include "backends/core/device_memory.hpp"
#include "backends/core/fail.hpp"
#include "backends/core/host_pipeline.hpp"
#include "backends/core/variant_table.hpp"
#include "triptych/compute.hpp"

namespace triptych::detail {

/// The page-locked blocks that a `Compute` has handed out, which need no staging.
class PinnedBlocks {
 public:
  void add(const std::shared_ptr<void>& memory, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(blocks_, [](const Block& block) { return block.memory.expired(); });
    blocks_.push_back({memory, reinterpret_cast<std::uintptr_t>(memory.get()), bytes});
  }

  bool contain(HostInput array) const {
    const auto first = reinterpret_cast<std::uintptr_t>(array.data());
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(blocks_, [&](const Block& block) {
      return !block.memory.expired() && first >= block.first &&
             first + array.size_bytes() <= block.first + block.bytes;
    });
  }

 private:
  struct Block {
    std::weak_ptr<void> memory;
    std::uintptr_t first;
    std::size_t bytes;
  };
  mutable std::mutex mutex_;
  std::vector<Block> blocks_;
};

/// What all queues of one `Compute` have in common.
struct SharedState {
  SharedState(DeviceInfo info, Table rows) : device(std::move(info)), table(std::move(rows)) {}
  ~SharedState() { memory->close_pool(); }

  DeviceInfo device;
  VariantTable table;
  std::shared_ptr<DeviceMemory> memory = std::make_shared<DeviceMemory>(device);
  PinnedBlocks pinned;
  std::vector<std::string> notes;
};

struct ComputeState {
  ComputeState(std::shared_ptr<SharedState> common, std::shared_ptr<Timeline> queue)
      : shared(std::move(common)), timeline(std::move(queue)) {}

  void check_owned(const AnyView& view) const;
  /// Checks that the view is this device's, and records that this queue gets work on it.
  void use(const AnyView& view) const {
    check_owned(view);
    DeviceMemory::use(view, timeline);
  }
  void expect_work() const {
    if (timeline) timeline->busy.store(true, std::memory_order_relaxed);
  }

  /// `naming_origin` for work that uses the memory that is kept between calls. If memory runs out,
  /// that is released: OpenCL may have granted a block that it cannot back, and every later call
  /// would inherit it.
  template <class Body>
  void attempt(Compute& compute, std::string_view operation, Body&& body) {
    try {
      naming_origin(operation, shared->device.id, body);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::out_of_memory) compute.release_unused_memory();
      throw;
    }
  }

  std::shared_ptr<SharedState> shared;
  std::shared_ptr<Timeline> timeline;  ///< null if the device has no queue
  BoundArguments arguments;
  AnyView scratch;
  AnyView lookup_table;
  std::string lookup_key;
  HostPipeline pipeline;
};

}  // namespace triptych::detail
