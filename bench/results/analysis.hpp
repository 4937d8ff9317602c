// Which cases of one machine to compare. ratio.hpp says whether they may be.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bench/results/ratio.hpp"

namespace triptych::bench::results {

/// The silicon under a device. CUDA and OpenCL share a card; OpenMP and OpenCL share the CPU.
std::string hardware_of(const Machine& machine, const std::string& device);
/// The machine's different pieces of hardware, in the order of its devices.
std::vector<std::string> hardware_names(const Machine& machine);

/// Whether a case ran the kernels that were shaped for the other kind of hardware. Such a variant
/// is an experiment in portability, and no rung of a ladder.
bool is_transplant(const Case& measured);

/// The case that stands for those that match, or null. It is from the earliest run, at a GPU's
/// default size or else the largest.
const Case* main_case(const Machine& machine, const Name& pattern);
/// What an operation, type and device do at best: the main case of `tuned`, or else the fastest of
/// the project's own variants at their main size. Null if there is none.
const Case* leading_case(const Machine& machine, const Name& pattern);
/// The leading case of each device that has one.
std::vector<const Case*> leaders(const Machine& machine, const Name& pattern);
/// The fastest of those on a GPU, or null. The pattern must name one size.
const Case* fastest_gpu(const Machine& machine, const Name& pattern);
/// Each operation and type, at the size that stands for it: the one at which most APIs met.
std::vector<Name> headline_operations(const Machine& machine);
/// The same work from and to ordinary host arrays, or null. On the host that is the kernel itself.
const Case* with_copies(const Machine& machine, const Case& kernel);

// The rivals of a case, from its own run and at its own size. Null if there is none.

/// The fastest code on the CPU, through any API or library, at the type's own precision.
const Case* best_cpu_code(const Machine& machine, const Case& measured);
/// The fastest library on the same hardware, through any API.
const Case* best_yardstick(const Machine& machine, const Case& measured);
/// The given variant on the given device; an empty `device` means any.
const Case* rival(const Machine& machine, const Case& measured, const std::string& device,
                  const std::string& variant);
/// The same variant through another API on the same hardware.
const Case* twin(const Machine& machine, const Case& measured);

/// Two rivals. Either may be null.
using Pair = std::pair<const Case*, const Case*>;
/// The rivals at an operation, type, size and scope.
using PairAt = std::function<Pair(const Name& sized)>;
/// The pairs that a finding counts. If the user chose the sizes, those at all of them. Otherwise
/// one for each operation: at its headline size, or else at the largest that both sides ran.
std::vector<Pair> counted_pairs(const Machine& machine, const std::string& scope,
                                const PairAt& pair_at);
/// The leading case that matches, and the same variant on `device`.
Pair leader_and_twin(const Machine& machine, const Name& pattern, const std::string& device);
/// Each two devices that reach one piece of hardware of this kind through different APIs.
std::vector<std::pair<const DeviceInfo*, const DeviceInfo*>> sibling_devices(const Machine& machine,
                                                                             DeviceKind kind);

/// Each is nothing if `measured` is null.
std::optional<Ratio> over_best_cpu_code(const Machine& machine, const Case* measured);
std::optional<Ratio> against_yardstick(const Machine& machine, const Case* measured);

/// At each size of a sweep, ascending: `tuned` on a GPU with copies, and a variant on the host.
std::vector<Pair> race(const Machine& machine, const Name& operation,
                       const std::string& host_variant);
/// Where the GPU, copies included, overtakes a variant on the host: the host's case at the size
/// from which it is clearly beaten at every size that gave a verdict. Null if there is none.
const Case* break_even(const Machine& machine, const Name& operation,
                       const std::string& host_variant);

/// The matching cases that form a curve: of one rank and proportion, ascending in size.
std::vector<const Case*> sweep(const Machine& machine, const Name& pattern);

/// The operations and types that any of the machines measured in the `kernel` scope.
std::vector<Name> operations_of(const std::vector<Machine>& machines);

}  // namespace triptych::bench::results
