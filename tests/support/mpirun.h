#pragma once

#include <filesystem>

#include "tests/support/environment.h"

#define NEEDS_MPI()                                                                      \
  NEEDS(gaussmith::test::has_program("mpirun") &&                                        \
            std::filesystem::exists(gaussmith::test::build_path("libgaussmith-mpi.so")), \
        "Open MPI")

namespace gaussmith::test {

/// The start of a command for Open MPI. Its ranks talk through shared memory and loopback alone,
/// and a job that hangs ends with status 124.
inline std::string mpirun(int ranks) {
  return fmt::format(
      "LSAN_OPTIONS=detect_leaks=0 timeout 600 mpirun --allow-run-as-root --oversubscribe --bind-to none "
      "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 -n {} ",
      ranks);
}

}  // namespace gaussmith::test
