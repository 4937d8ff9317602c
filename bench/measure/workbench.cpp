#include "bench/measure/workbench.hpp"

#include <algorithm>
#include <chrono>

#include "bench/cases/data.hpp"
#include "bench/measure/cpu_threads.hpp"
#include "bench/measure/threads.hpp"

namespace triptych::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t staging_bytes = std::size_t{32} << 20;

template <class Void>
HostView<Void> part_of(HostView<Void> array, std::size_t first, std::size_t count) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
  return {static_cast<Byte*>(array.data()) + first * size_of(array.dtype()), array.dtype(), count};
}

/// The elements of an array of a device that is `on_host`.
HostOutput in_place(Compute& host, const AnyView& array) {
  return {host.native_handle(array), array.dtype(), array.shape()};
}

}  // namespace

// Untimed copies go through a pinned buffer, because plain ones would be most of a run's time.
template <class Body>
void Workbench::for_each_piece(const AnyView& array, Body body) {
  if (!staging_) staging_ = compute_->allocate_pinned({DType::f32, staging_bytes / 4});
  const std::size_t step = staging_bytes / size_of(array.dtype());
  for (std::size_t first = 0; first < array.size(); first += step) {
    const std::size_t count = std::min(step, array.size() - first);
    body(array.view(first, count), first, HostOutput(staging_.get(), array.dtype(), count));
  }
}

void Workbench::upload(HostInput source, const AnyView& destination) {
  if (compute_->device().on_host) return copy_elements(source, in_place(*compute_, destination));
  for_each_piece(destination, [&](const AnyView& piece, std::size_t first, HostOutput staged) {
    copy_elements(part_of(source, first, piece.size()), staged);
    compute_->write(staged, piece);
  });
}

void Workbench::prepare(const Case& one) {
  const Problem& problem = one.problem;
  if (problem_ != problem || compute_ != one.compute) {
    device_.reset();
    pinned_.reset();
  }
  if (std::exchange(compute_, one.compute) != one.compute) staging_.reset();
  if (problem_ != problem) {
    problem_.reset();
    accepted_.clear();
    ordinary_ = {};
    ordinary_ = {problem.seeded_inputs(), Array(problem.output_layout())};
    problem_ = problem;
  }
  if (one.scope == Scope::kernel && !device_) {
    DeviceArrays arrays{{}, compute_->allocate(problem.output_layout())};
    for (Array& input : ordinary_.inputs) {
      arrays.inputs.push_back(compute_->allocate(input.layout()));
      upload(input.view(), arrays.inputs.back());
    }
    device_ = std::move(arrays);
  }
  if (one.scope == Scope::pinned && !pinned_) {
    const auto pinned = [&](const Layout& layout) {
      return Array(layout, compute_->allocate_pinned(layout));
    };
    HostArrays arrays{{}, pinned(problem.output_layout())};
    for (const Array& input : ordinary_.inputs) {
      arrays.inputs.push_back(pinned(input.layout()));
      copy_elements(input.view(), arrays.inputs.back().view());
    }
    pinned_ = std::move(arrays);
  }
}

std::optional<HostOutput> Workbench::output_on_host(Scope scope) {
  if (scope != Scope::kernel) return host_arrays(scope).output.view();
  if (compute_->device().on_host) return in_place(*compute_, device_->output);
  return std::nullopt;
}

void Workbench::poison_output(Scope scope) {
  if (const auto output = output_on_host(scope)) return poison(*output);
  const AnyView& output = device_->output;
  for_each_piece(output, [&](const AnyView& piece, std::size_t first, HostOutput staged) {
    if (first > 0) return compute_->copy_bytes(output.view(0, piece.size()), piece);
    poison(staged);
    compute_->write(staged, piece);
  });
}

std::uint64_t Workbench::digest_of_output(Scope scope) {
  if (const auto output = output_on_host(scope)) return digest(*output);
  std::uint64_t total = 0;
  for_each_piece(device_->output, [&](const AnyView& piece, std::size_t first, HostOutput staged) {
    compute_->read(piece, staged);
    total += digest(staged, first * size_of(staged.dtype()));
  });
  return total;
}

HostInput Workbench::fetch_output(Scope scope) {
  if (const auto output = output_on_host(scope)) return *output;
  const HostOutput copy = ordinary_.output.view();
  for_each_piece(device_->output, [&](const AnyView& piece, std::size_t first, HostOutput staged) {
    compute_->read(piece, staged);
    copy_elements(staged, part_of(copy, first, piece.size()));
  });
  return copy;
}

Verdict Workbench::check(const Case& one) {
  end_openmp_threads();
  prepare(one);
  poison_output(one.scope);
  checked_seconds_ = time(one, 1);

  // Only an opt-in variant has a tolerance of its own.
  const std::tuple key(digest_of_output(one.scope), one.options.sigma,
                       one.kind == VariantKind::opt_in ? one.options.variant : "");
  if (const auto known = accepted_.find(key); known != accepted_.end()) return known->second;
  const Options options = one.problem.with_parameters(one.options);
  Verdict verdict = workload_of(one.problem.op)
                        .verify({views_of(ordinary_.inputs), fetch_output(one.scope), options});
  if (verdict.ok()) accepted_[key] = verdict;
  return verdict;
}

void Workbench::warm_up(const Case& one) {
  prepare(one);
  wait_until_quiet();
  constexpr double warm_after_seconds = 0.1;
  if (checked_seconds_ > warm_after_seconds && one.compute->device().on_host) return;
  const auto enough = Clock::now() + 10ms;
  do {
    time(one, 1);
  } while (Clock::now() < enough);
}

double Workbench::time(const Case& one, std::size_t calls) {
  prepare(one);
  const Op op = one.problem.op;
  const Options options = one.problem.with_parameters(one.options);
  if (one.scope == Scope::kernel) {
    return compute_->time([&] {
      for (std::size_t call = 0; call < calls; ++call)
        compute_->run(op, device_->inputs, device_->output, options);
    });
  }
  HostArrays& arrays = host_arrays(one.scope);
  const std::vector<HostInput> inputs = views_of(arrays.inputs);
  const auto start = Clock::now();
  for (std::size_t call = 0; call < calls; ++call)
    compute_->run_host(op, inputs, arrays.output.view(), options);
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace triptych::bench
