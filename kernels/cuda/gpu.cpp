#include "kernels/cuda/gpu.h"

#include <array>
#include <cstring>
#include <map>

#include "base/error.h"

namespace gaussmith::cuda {
namespace {

constexpr int64_t kMebibyte = 1 << 20;

/// It keeps freed memory, so that an iteration's buffers cost no call to the driver. Backends on one device
/// share it, and its memory goes back with the last of them.
std::shared_ptr<CUmemPoolHandle_st> memory_pool_of(int device) {
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<CUmemPoolHandle_st>> pools;
  const std::scoped_lock lock(mutex);
  if (auto pool = pools[device].lock()) return pool;

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t handle = nullptr;
  check(cudaMemPoolCreate(&handle, &properties), "making a memory pool");
  std::shared_ptr<CUmemPoolHandle_st> pool(handle, cudaMemPoolDestroy);
  uint64_t threshold = UINT64_MAX;
  check(cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &threshold), "making a memory pool");
  pools[device] = pool;
  return pool;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return stream;
}

std::shared_ptr<void> pinned_memory(size_t bytes) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, bytes, cudaHostAllocDefault), "pinning host memory");
  return {memory, cudaFreeHost};
}

}  // namespace

Event::Event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "making an event");
  event_.reset(event);
}

void Event::record(cudaStream_t stream) const {
  check(cudaEventRecord(handle(), stream), "recording an event");
}

void Event::wait() const { check(cudaEventSynchronize(handle()), "running kernels and copies"); }

Gpu::Gpu(const BackendOptions& options, int64_t memory_limit) {
  int devices = 0;
  check(cudaGetDeviceCount(&devices), "starting");
  if (devices == 0) check(cudaErrorNoDevice, "starting");
  index_ = options.device % devices;

  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index_), "reading its properties");
  name_ = properties.name;
  multiprocessors_ = properties.multiProcessorCount;
  if (properties.major * 10 + properties.minor < 75) {
    throw Error("the {} is too old: it has compute capability {}.{}, and 7.5 (Turing) or later is needed",
                name_, properties.major, properties.minor);
  }

  select();
  size_t free_bytes = 0;
  size_t all_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &all_bytes), "starting");
  const int ranks_on_device = std::max(1, tiles_for(options.local_ranks - index_, devices));
  memory_ = static_cast<int64_t>(free_bytes) / ranks_on_device;
  if (memory_limit > 0) memory_ = std::min(memory_, memory_limit);
  if (properties.memoryPoolsSupported != 0) pool_ = memory_pool_of(index_);

  kernels_.reset(new_stream());
  uploads_.reset(new_stream());
  stage_bytes_ = std::clamp<int64_t>(memory_ / 256, 4096, 4 * kMebibyte);
  for (int stage = 0; stage < kStages; ++stage) stages_.push_back({pinned_memory(stage_bytes_), Event()});
}

Gpu::~Gpu() {
  // After an error, copies may still be using the stages.
  cudaSetDevice(index_);
  cudaStreamSynchronize(uploads_.get());
  cudaStreamSynchronize(kernels_.get());
}

void Gpu::select() const { check(cudaSetDevice(index_), "starting"); }

// Two batches of 4,096 dimensions then take a quarter of the memory.
int64_t Gpu::batch_frames() const { return std::min(memory_ / (128 << 10), kMebibyte); }

int64_t Gpu::scratch_floats() const {
  return std::min(memory_ / 32, 512 * kMebibyte) / int64_t{sizeof(float)};
}

std::shared_ptr<void> Gpu::reserve(int64_t bytes) {
  reserved_ += bytes;
  std::shared_ptr<void> claim(&reserved_, [this, bytes](void* /*counter*/) { reserved_ -= bytes; });
  // The last third is for passes to work in.
  return reserved_ <= memory_ / 3 * 2 ? claim : nullptr;
}

std::shared_ptr<void> Gpu::allocate_bytes(int64_t bytes, cudaStream_t stream) {
  if (bytes == 0) return nullptr;
  void* memory = nullptr;
  const cudaError_t status =
      pool_ ? cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), stream) : cudaMalloc(&memory, bytes);
  if (status != cudaSuccess)
    check(status, fmt::format("{} MiB more were needed", tiles_for(bytes, kMebibyte)).c_str());
  return {memory, [this](void* unused) {
            cudaSetDevice(index_);
            if (pool_) {
              cudaFreeAsync(unused, kernels_.get());
            } else {
              cudaStreamSynchronize(kernels_.get());
              cudaFree(unused);
            }
          }};
}

void Gpu::clear(void* memory, int64_t bytes) const {
  if (bytes > 0) check(cudaMemsetAsync(memory, 0, bytes, kernels_.get()), "clearing memory");
}

std::shared_ptr<void> Gpu::upload_bytes(std::span<const std::byte> bytes) {
  if (bytes.empty()) return nullptr;
  const TraceRange range("upload");
  const std::scoped_lock lock(staging_mutex_);
  std::shared_ptr<void> memory = allocate_bytes(std::ssize(bytes), uploads_.get());
  for (size_t first = 0; first < bytes.size(); first += stage_bytes_) {
    const size_t count = std::min(stage_bytes_, bytes.size() - first);
    const Stage& stage = stages_[next_stage_++ % kStages];
    stage.copied.wait();
    std::memcpy(stage.memory.get(), &bytes[first], count);
    check(cudaMemcpyAsync(static_cast<std::byte*>(memory.get()) + first, stage.memory.get(), count,
                          cudaMemcpyHostToDevice, uploads_.get()),
          "uploading");
    stage.copied.record(uploads_.get());
    if (first + count == bytes.size())
      check(cudaStreamWaitEvent(kernels_.get(), stage.copied.handle(), 0), "uploading");
  }
  transfers_.bytes_up += std::ssize(bytes);
  return memory;
}

void Gpu::download_bytes(const void* source, std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  finish();
  const TraceRange range("download");
  const std::scoped_lock lock(staging_mutex_);
  const size_t parts = tiles_for(bytes.size(), static_cast<int64_t>(stage_bytes_));
  const auto part_of = [&](size_t part) {
    return bytes.subspan(part * stage_bytes_, std::min(stage_bytes_, bytes.size() - part * stage_bytes_));
  };
  // A stage is emptied just before it is filled again, while the device fills the others.
  for (size_t part = 0; part < parts + kStages; ++part) {
    const Stage& stage = stages_[part % kStages];
    stage.copied.wait();
    if (part >= kStages) {
      const std::span<std::byte> arrived = part_of(part - kStages);
      std::memcpy(arrived.data(), stage.memory.get(), arrived.size());
    }
    if (part >= parts) continue;
    check(cudaMemcpyAsync(stage.memory.get(), static_cast<const std::byte*>(source) + part * stage_bytes_,
                          part_of(part).size(), cudaMemcpyDeviceToHost, kernels_.get()),
          "downloading");
    stage.copied.record(kernels_.get());
  }
  transfers_.bytes_down += std::ssize(bytes);
}

void Gpu::for_each_batch(int batches, const std::function<void(int batch)>& body) const {
  const std::array<Event, 2> finished{Event(), Event()};
  for (int batch = 0; batch < batches; ++batch) {
    finished[batch % 2].wait();
    body(batch);
    finished[batch % 2].record(kernels_.get());
  }
}

double Gpu::seconds_for(const std::function<void()>& work) const {
  const Event start(cudaEventDefault);
  const Event end(cudaEventDefault);
  start.record(kernels_.get());
  work();
  end.record(kernels_.get());
  end.wait();
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.handle(), end.handle()), "timing kernels");
  return milliseconds / 1000.0;
}

void Gpu::finish() const { check(cudaStreamSynchronize(kernels_.get()), "running kernels and copies"); }

Transfers Gpu::transfers() const {
  const std::scoped_lock lock(staging_mutex_);
  return transfers_;
}

void Gpu::forget_transfers() {
  const std::scoped_lock lock(staging_mutex_);
  transfers_ = {};
}

}  // namespace gaussmith::cuda
