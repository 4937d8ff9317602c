#include "backends/core/host_pipeline.hpp"

#include <algorithm>
#include <cstring>

#include "backends/core/compute_state.hpp"

namespace triptych::detail {
namespace {

/// Pieces large enough that the driver's cost for each is small. Staging needs more lanes, because
/// several are being filled at any time.
std::size_t lane_count(bool staged) { return staged ? 6 : 3; }
std::size_t usual_piece_bytes(bool staged) { return std::size_t{staged ? 4U : 16U} << 20; }

/// The sums of the pieces of a streamed `sum`. Adding them in order makes the total repeatable.
template <class T, class Wide>
void add_partial_sums(const PinnedArray<std::int64_t>& cells, std::size_t count, HostOutput out) {
  Wide total = 0;
  for (std::size_t i = 0; i < count; ++i) {
    T value;
    std::memcpy(&value, &cells[i], sizeof value);
    total += value;
  }
  const auto rounded = static_cast<T>(total);
  std::memcpy(out.data(), &rounded, sizeof rounded);
}

}  // namespace

bool HostPipeline::is_pinned(const Compute& compute, HostInput array) {
  return compute.state_->shared->pinned.contain(array);
}

std::size_t HostPipeline::device_bytes() const {
  std::size_t bytes = 0;
  for (const Lane& lane : lanes_) {
    bytes += lane.queue->state_->scratch.size_bytes();
    for (const AnyView& buffer : lane.device) bytes += buffer.size_bytes();
  }
  return bytes;
}

void HostPipeline::release_device_memory(Compute& compute) {
  compute.state_->scratch = {};
  compute.state_->lookup_table = {};
  for (Lane& lane : lanes_) {
    lane.device = {};
    lane.queue->state_->scratch = {};
  }
}

std::span<Lane> HostPipeline::lanes(Compute& compute, std::size_t count) {
  while (lanes_.size() < count) lanes_.push_back({compute.open_queue(Compute::QueueRole::lane)});
  return std::span(lanes_).first(count);
}

void HostPipeline::run_relay(Compute& compute, const Relay& relay, std::size_t bytes) {
  relay.run(lanes(compute, std::min(lane_count(relay.staged), ceil_div(bytes, relay.piece_bytes))));
}

void HostPipeline::stream(Compute& compute, const HostCall& call) {
  const bool reduces = describe(call.op).access == Access::reduction;
  const auto pinned = [&](HostInput array) { return is_pinned(compute, array); };
  const bool staged =
      !std::ranges::all_of(call.inputs, pinned) || !(reduces || pinned(call.output));

  // One share of the device's memory for each slot, and one for scratch memory, in every lane.
  const std::size_t shares = lane_count(staged) * (Lane::slots + 1);
  const DeviceMemory& account = *compute.state_->shared->memory;
  std::size_t piece_bytes = usual_piece_bytes(staged);
  if (account.available() < shares * piece_bytes) {
    release_device_memory(compute);
    piece_bytes =
        std::clamp<std::size_t>(account.available() / shares / 256 * 256, 256, piece_bytes);
  }

  const DType dtype = call.inputs[0].dtype(), out_dtype = call.output.dtype();
  const std::size_t pieces = ceil_div(call.inputs[0].size_bytes(), piece_bytes);
  if (reduces && partial_sums_.size() < pieces)
    partial_sums_ = compute.allocate_pinned<std::int64_t>(pieces);
  const auto submit = [&](Lane& lane, const Piece& piece) {
    std::array<AnyView, max_inputs> inputs;
    for (std::size_t slot = 0; slot < call.inputs.size(); ++slot) {
      inputs[slot] = lane.device_buffer(slot, {dtype, piece.count});
      lane.queue->queue_write({piece.inputs[slot], dtype, piece.count}, inputs[slot]);
    }
    const AnyView out =
        lane.device_buffer(Lane::output_slot, {out_dtype, reduces ? 1 : piece.count});
    lane.queue->run(call.op, std::span(inputs).first(call.inputs.size()), out, call.options);
    void* const result =
        reduces ? &partial_sums_[piece.first * size_of(dtype) / piece_bytes] : piece.output;
    lane.queue->queue_read(out, {result, out_dtype, out.shape()});
  };
  run_relay(compute,
            {call.inputs, reduces ? std::nullopt : std::optional(call.output), staged, piece_bytes,
             submit},
            call.inputs[0].size_bytes());

  if (!reduces) return;
  if (out_dtype == DType::f32) add_partial_sums<float, double>(partial_sums_, pieces, call.output);
  if (out_dtype == DType::f64)
    add_partial_sums<double, long double>(partial_sums_, pieces, call.output);
  if (out_dtype == DType::i64)
    add_partial_sums<std::uint64_t, std::uint64_t>(partial_sums_, pieces, call.output);
}

void HostPipeline::run_whole(Compute& compute, const HostCall& call) {
  std::vector<AnyView> inputs;
  for (const HostInput& input : call.inputs)
    inputs.push_back(compute.allocate({input.dtype(), input.shape()}));
  const AnyView out = compute.allocate({call.output.dtype(), call.output.shape()});

  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto upload = [&](Lane& lane, const Piece& piece) {
      lane.queue->queue_write({piece.inputs[0], inputs[i].dtype(), piece.count},
                              inputs[i].view(piece.first, piece.count));
    };
    const bool staged = !is_pinned(compute, call.inputs[i]);
    run_relay(compute,
              {call.inputs.subspan(i, 1), std::nullopt, staged, usual_piece_bytes(staged), upload},
              inputs[i].size_bytes());
  }
  compute.run(call.op, inputs, out, call.options);
  compute.finish();
  const auto download = [&](Lane& lane, const Piece& piece) {
    lane.queue->queue_read(out.view(piece.first, piece.count),
                           {piece.output, out.dtype(), piece.count});
  };
  const bool staged = !is_pinned(compute, call.output);
  run_relay(compute, {{}, call.output, staged, usual_piece_bytes(staged), download},
            out.size_bytes());
}

/// Allocating and freeing are two of the steps, so the pool must not hide them.
void HostPipeline::run_six_steps(Compute& compute, const HostCall& call) {
  std::vector<AnyView> inputs;
  for (const HostInput& input : call.inputs) {
    inputs.push_back(compute.allocate_unpooled({input.dtype(), input.shape()}));
    compute.write(input, inputs.back());
  }
  const AnyView out = compute.allocate_unpooled({call.output.dtype(), call.output.shape()});
  compute.run(call.op, inputs, out, call.options);
  compute.read(out, call.output);
}

void HostPipeline::run_in_place(Compute& compute, const HostCall& call) {
  const auto borrowed = [&](HostInput array) {
    return compute.wrap(const_cast<void*>(array.data()), {array.dtype(), array.shape()});
  };
  std::vector<AnyView> inputs;
  for (const HostInput& input : call.inputs) inputs.push_back(borrowed(input));
  compute.run(call.op, inputs, borrowed(call.output), call.options);
}

void HostPipeline::run(Compute& compute, const HostCall& call) {
  if (compute.device().on_host) return run_in_place(compute, call);

  std::size_t total = call.output.size_bytes();
  for (const HostInput& input : call.inputs) total += input.size_bytes();
  const DeviceMemory& account = *compute.state_->shared->memory;
  const bool textbook = call.options.variant == "textbook";
  const bool whole = describe(call.op).access == Access::whole;
  if ((whole || textbook) && total > account.available()) release_device_memory(compute);

  const bool fits = total <= account.available() &&
                    call.inputs[0].size_bytes() <= compute.device().max_buffer_bytes;
  if (textbook && fits) return run_six_steps(compute, call);
  if (whole) return run_whole(compute, call);
  stream(compute, call);
}

}  // namespace triptych::detail
