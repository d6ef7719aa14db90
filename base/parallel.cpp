#include "base/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace gaussmith {

void with_threads(int threads, const std::function<void()>& work) {
  const int count = threads > 0 ? threads : core_count();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, count);
  tbb::task_arena(count).execute(work);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

int core_count() { return tbb::info::default_concurrency(); }

void parallel_for(int64_t count, const std::function<void(int64_t)>& body) {
  if (count == 1 || thread_count() == 1) {
    for (int64_t index = 0; index < count; ++index) body(index);
    return;
  }
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(int64_t{0}, count, body); });
}

}  // namespace gaussmith
