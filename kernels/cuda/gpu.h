#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "kernels/cuda/backend.h"
#include "kernels/cuda/device/launch.h"

namespace gaussmith::cuda {

/// Device memory that goes with its last copy, once the kernels launched until then have finished.
template <typename T>
struct Buffer : Span<T> {
  std::shared_ptr<void> owner;
};

/// A point in a stream. One that was never recorded counts as passed.
class Event {
 public:
  explicit Event(unsigned flags = cudaEventDisableTiming);

  cudaEvent_t handle() const { return event_.get(); }
  void record(cudaStream_t stream) const;
  void wait() const;

 private:
  std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> event_{nullptr, cudaEventDestroy};
};

/// One device, with a stream for kernels and one for uploads. An upload runs beside the kernels launched
/// before it, and those launched after it wait for it. Any thread may use it, after select().
class Gpu {
 public:
  /// A `memory_limit` of 0 is this rank's share of all that is free.
  Gpu(const BackendOptions& options, int64_t memory_limit);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  void select() const;
  const std::string& name() const { return name_; }
  Queue queue() const { return {kernels_.get(), multiprocessors_}; }

  /// Shards are joined into batches of up to so many frames, and a batch into few launches.
  int64_t batch_frames() const;
  /// How many floats a pass may use for its intermediate results.
  int64_t scratch_floats() const;
  /// Claims room for data that stays on the device, for as long as the result lives. Null if there is none.
  std::shared_ptr<void> reserve(int64_t bytes);

  template <typename T>
  Buffer<T> allocate(int64_t count) {
    return typed<T>(allocate_bytes(count * sizeof(T), kernels_.get()), count);
  }

  template <typename T>
  Buffer<T> zeros(int64_t count) {
    Buffer<T> buffer = allocate<T>(count);
    clear(buffer.data, count * sizeof(T));
    return buffer;
  }

  /// The values may be changed or freed as soon as it returns.
  template <typename Values>
  auto upload(const Values& values) {
    return typed<typename Values::value_type>(upload_bytes(std::as_bytes(std::span(values))),
                                              std::ssize(values));
  }

  /// Waits for the kernels launched so far, and fills `values` from the start of `source`.
  template <typename T>
  void download(Span<T> source, std::span<std::remove_const_t<T>> values) {
    download_bytes(source.data, std::as_writable_bytes(values));
  }

  template <typename T>
  std::vector<std::remove_const_t<T>> download(Span<T> source) {
    std::vector<std::remove_const_t<T>> values(source.size);
    download(source, values);
    return values;
  }

  /// Calls `body` for each batch, staying at most one batch ahead of the device. So one batch's uploads
  /// overlap the previous one's kernels, and no more than two batches are on the device.
  void for_each_batch(int batches, const std::function<void(int batch)>& body) const;
  /// The device's time for what `work` launches.
  double seconds_for(const std::function<void()>& work) const;
  void finish() const;

  Transfers transfers() const;
  void forget_transfers();

 private:
  using Stream = std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>;

  /// Pinned memory, which alone the device can copy while the host goes on.
  struct Stage {
    std::shared_ptr<void> memory;
    Event copied;
  };
  static constexpr int kStages = 4;

  template <typename T>
  static Buffer<T> typed(const std::shared_ptr<void>& memory, int64_t count) {
    return {{static_cast<T*>(memory.get()), count}, memory};
  }

  std::shared_ptr<void> allocate_bytes(int64_t bytes, cudaStream_t stream);
  void clear(void* memory, int64_t bytes) const;
  std::shared_ptr<void> upload_bytes(std::span<const std::byte> bytes);
  void download_bytes(const void* source, std::span<std::byte> bytes);

  int index_ = 0;
  std::string name_;
  int multiprocessors_ = 0;
  std::shared_ptr<CUmemPoolHandle_st> pool_;  ///< Null on a device that has no pools.
  int64_t memory_ = 0;
  std::atomic<int64_t> reserved_ = 0;
  Stream kernels_{nullptr, cudaStreamDestroy};
  Stream uploads_{nullptr, cudaStreamDestroy};

  mutable std::mutex staging_mutex_;
  std::vector<Stage> stages_;
  size_t stage_bytes_ = 0;
  size_t next_stage_ = 0;
  Transfers transfers_;
};

}  // namespace gaussmith::cuda
