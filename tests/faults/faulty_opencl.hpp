// A library that stands between a program and the OpenCL loader (through LD_PRELOAD), and turns
// the real device into another vendor's, with the faults that OPENCL_FAULTS lists:
//
//   gpu             it claims to be a GPU
//   minimal         no f64, no subnormal floats, and a rough square root
//   local=N         N bytes of local memory
//   group=N         work-groups of at most N
//   kernel-group=N  the same, but the device does not say so
//   cores=N         N compute units
//   vector=N        vector registers of N floats
//   cache=N         N bytes of cache
//   late-oom=N      a buffer of more than N bytes is granted, and fails when it is used
//   refuse=N        the Nth launch is refused
//   die=N           the Nth launch is accepted and never runs; only its event tells
//   lose=N          the same, and nothing tells
//   lose-from=N     the same for all launches from the Nth on
//   no-compiler     no program compiles, as when a driver does not know the CPU
//   miscompile      barriers are dropped
//   backwards       the work-groups start in the other order, so a wait for an earlier one is vain
//   no-sub-buffers  none can be made
//   event-ns=N      by the events' times, whatever lies between two commands takes N ns
//   strangers       there are further platforms, none of them of use
//   locked          there are two further GPUs, which cannot be opened
//   alone           the real platforms are hidden
//   reversed        the platforms come in the other order
//
// A limit is enforced, not only reported.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>

/// The loader's own function of that name.
#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace triptych::testing {

inline std::string all_faults() {
  const char* listed = std::getenv("OPENCL_FAULTS");
  return std::string(",") + (listed == nullptr ? "" : listed) + ",";
}

inline bool has_fault(const std::string& name) {
  return all_faults().find("," + name + ",") != std::string::npos;
}

inline std::optional<std::size_t> fault_number(const std::string& name) {
  const std::string faults = all_faults();
  const std::size_t at = faults.find("," + name + "=");
  if (at == std::string::npos) return std::nullopt;
  return std::stoull(faults.substr(at + name.size() + 2));
}

}  // namespace triptych::testing
