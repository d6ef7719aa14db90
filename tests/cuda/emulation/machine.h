#pragma once

#include <cuda_runtime.h>

#include <mutex>

#include "tests/cuda/emulation/emulator.h"

// What the emulator's parts share.
namespace emulation {

/// Held during every call of the runtime.
std::unique_lock<std::recursive_mutex> lock_device();

/// Makes this call and every later one fail. The emulator is stricter than the runtime: a bad argument
/// counts too, so that no ignored status can hide it.
cudaError_t fail(const std::string& cause);
cudaError_t status();
int current_device();

enum class Task { kKernel, kUpload, kOther };
cudaError_t enqueue(cudaStream_t stream, Task task, std::function<void()> work);
bool kernels_pending();

/// Where the emulator keeps these bytes of one device allocation. Null, after fail(), if they are not that.
void* device_bytes(const void* address, size_t bytes);
void forget_peak_memory();

/// The innermost NVTX range of the calling thread.
std::string current_range();
/// The cause of a fault, or null.
const char* run_grid(dim3 grid, dim3 block, const std::function<void()>& thread);
/// Ends the requests of the warp that has just run, and books them.
void close_requests();
void book_requests_to(Traffic& traffic);

}  // namespace emulation
