// The front end of allocation, copies, and memory that other libraries share.
#include "backends/core/argument_checks.hpp"
#include "backends/core/compute_state.hpp"
#include "common/shortfall.hpp"

namespace triptych {
namespace {

using detail::Allocation;
using detail::naming_origin;
using detail::Release;

/// As a shape's size, so that it cannot overflow.
std::size_t bytes_for(const Layout& layout, std::size_t element_bytes) {
  const std::size_t count = layout.shape.size();
  if (element_bytes <= sizeof(double)) return count * element_bytes;  // `Shape` leaves that room
  return Shape(count, element_bytes).size();
}

void check_same_elements(HostInput host, const AnyView& device) {
  if (host.dtype() != device.dtype() || host.size_bytes() != device.size_bytes()) {
    reject("the host array holds {} {} and the device array {} {}; make them agree", host.size(),
           name_of(host.dtype()), device.size(), name_of(device.dtype()));
  }
}

}  // namespace

void detail::ComputeState::check_owned(const AnyView& view) const {
  const Allocation* memory = Allocation::of(view);
  if (memory == nullptr) reject("a buffer was moved from or never allocated; allocate it first");
  if (memory->owner != shared->memory) {
    reject("a buffer cannot be used here: {}", memory->owner->belonging());
  }
}

AnyView Compute::allocate(const Layout& layout, std::size_t element_bytes, Release release,
                          const std::function<std::shared_ptr<void>(std::size_t)>& fresh) {
  return naming_origin("allocate", device().id, [&] {
    detail::DeviceMemory& memory = *state_->shared->memory;
    const std::size_t bytes = bytes_for(layout, element_bytes);
    if (bytes > memory.available()) state_->pipeline.release_device_memory(*this);
    const std::size_t room = std::min(memory.available(), device().max_buffer_bytes);
    if (bytes > room) {
      const Shortfall sizes(bytes, room);
      throw Error(ErrorCode::out_of_memory,
                  fmt::format("needs a buffer of {}, and there is room for {}, which is {} too "
                              "little; use smaller arrays or release others",
                              sizes.needed, sizes.room, format_bytes(bytes - room)));
    }
    // Without a queue, nothing can still be using a buffer that is released.
    const Release ending = state_->timeline ? release : Release::at_once;
    return Allocation::whole(
        memory.allocate(bytes, ending, state_->timeline, [&] { return fresh(bytes); }), layout,
        element_bytes);
  });
}

AnyView Compute::allocate(const Layout& layout) {
  return allocate_pooled(layout, size_of(layout.dtype));
}

AnyView Compute::allocate_pooled(const Layout& layout, std::size_t element_bytes) {
  return allocate(layout, element_bytes, Release::to_pool,
                  [&](std::size_t bytes) { return allocate_device(bytes); });
}

AnyView Compute::allocate_unpooled(const Layout& layout) {
  return allocate(layout, size_of(layout.dtype), Release::after_its_work,
                  [&](std::size_t bytes) { return allocate_device(bytes); });
}

AnyView Compute::allocate_managed(const Layout& layout, std::size_t element_bytes) {
  return allocate(layout, element_bytes, Release::after_its_work, [&](std::size_t bytes) {
    if (device().has_managed_memory) return allocate_unified(bytes);
    throw Error(ErrorCode::unsupported,
                "the device has no managed memory; use upload and download");
  });
}

std::shared_ptr<void> Compute::allocate_pinned(const Layout& layout) {
  return naming_origin("allocate_pinned", device().id, [&] {
    if (layout.size_bytes() == 0) return std::shared_ptr<void>();
    auto memory = allocate_page_locked(layout.size_bytes());
    state_->shared->pinned.add(memory, layout.size_bytes());
    return memory;
  });
}

void Compute::release_unused_memory() {
  state_->pipeline.release_device_memory(*this);
  state_->shared->memory->empty_pool();
}

void* Compute::native_handle(const AnyView& view) {
  return naming_origin("native_handle", device().id, [&] {
    state_->use(view);
    return view.size() == 0 ? nullptr : handle_for(view);
  });
}

AnyView Compute::wrap(void* handle, const Layout& layout, std::size_t element_bytes,
                      std::shared_ptr<void> owner) {
  return naming_origin("wrap", device().id, [&] {
    const std::size_t bytes = bytes_for(layout, element_bytes);
    if (handle == nullptr && bytes > 0) reject("the handle is null; allocate the memory first");
    Allocation memory = bytes == 0 ? Allocation{} : adopt(handle, bytes);
    if (memory.lead_bytes % size_of(layout.dtype) != 0) {
      reject("the address {} is no multiple of {}, as that of {} must be; align the memory", handle,
             size_of(layout.dtype), name_of(layout.dtype));
    }
    const Release release = owner ? Release::after_its_work : Release::at_once;
    if (owner) memory.handle = {memory.handle.get(), [kept = memory.handle, owner](void*) {}};
    return Allocation::whole(state_->shared->memory->adopt(std::move(memory), release), layout,
                             element_bytes);
  });
}

void Compute::queue_write(HostInput source, const AnyView& destination) {
  state_->use(destination);
  check_same_elements(source, destination);
  if (source.size() > 0) enqueue_write(source.data(), destination);
}

void Compute::queue_read(const AnyView& source, HostOutput destination) {
  state_->use(source);
  check_same_elements(destination, source);
  if (source.size() > 0) enqueue_read(source, destination.data());
}

void Compute::write_async(HostInput source, const AnyView& destination) {
  state_->attempt(*this, "upload", [&] { queue_write(source, destination); });
}

void Compute::read_async(const AnyView& source, HostOutput destination) {
  state_->attempt(*this, "download", [&] { queue_read(source, destination); });
}

void Compute::write(HostInput source, const AnyView& destination) {
  state_->attempt(*this, "upload", [&] {
    queue_write(source, destination);
    finish();
  });
}

void Compute::read(const AnyView& source, HostOutput destination) {
  state_->attempt(*this, "download", [&] {
    queue_read(source, destination);
    finish();
  });
}

void Compute::zero(const AnyView& view) {
  state_->attempt(*this, "zero", [&] {
    state_->use(view);
    if (view.size() > 0) enqueue_zero(view);
  });
}

void Compute::copy_bytes(const AnyView& source, const AnyView& destination) {
  state_->attempt(*this, "copy", [&] {
    state_->use(source);
    state_->use(destination);
    if (source.dtype() != destination.dtype() || source.size_bytes() != destination.size_bytes()) {
      reject("the source holds {} {} and the destination {} {}; make them agree", source.size(),
             name_of(source.dtype()), destination.size(), name_of(destination.dtype()));
    }
    const detail::Extent from = detail::extent_of(source), to = detail::extent_of(destination);
    detail::check_overlap(Op::copy, from, to);
    if (source.size() > 0 && from != to) enqueue_copy(source, destination);
  });
}

AnyView detail::reuse_or_grow(Compute& compute, AnyView& block, const Layout& layout) {
  if (Allocation::of(block) == nullptr || block.size_bytes() < layout.size_bytes()) {
    block = {};  // release the old block first, so that the two need not fit together
    block = compute.allocate({DType::i64, ceil_div(layout.size_bytes(), 8)});
  }
  return Allocation::retyped(block, layout.dtype).view(0, layout.shape);
}

AnyView detail::Call::scratch(const Layout& layout) const {
  return reuse_or_grow(compute, compute.state_->scratch, layout);
}

AnyView detail::Call::lookup_table(const std::string& key,
                                   const std::function<AnyView()>& upload) const {
  ComputeState& state = *compute.state_;
  if (state.lookup_table.size() == 0 || state.lookup_key != key) {
    state.lookup_table = {};
    state.lookup_table = upload();
    state.lookup_key = key;
  }
  state.use(state.lookup_table);
  return state.lookup_table;
}

}  // namespace triptych
