#pragma once

namespace gaussmith {

/// The most that a processor was seen to do.
struct Peaks {
  double gflops = 0;  ///< float32, counting two for a multiply-add.
  double gb_per_second = 0;
};

/// On thread_count() threads, with the widest vectors that the cpu backend would use. Takes half a second.
Peaks measure_cpu_peaks();

}  // namespace gaussmith
