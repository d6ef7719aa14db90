#include "recipes/mpi_cluster.h"

#include <dlfcn.h>

#include <cstdlib>

#include "base/error.h"
#include "recipes/mpi/module.h"

namespace gaussmith {
namespace {

/// From Open MPI, from MPICH and its relatives, or from srun. Slurm comes last, since an mpirun
/// inside a Slurm job leaves its variables set.
int launched_processes() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return std::atoi(value);
  }
  return 1;
}

}  // namespace

std::unique_ptr<PlacedCluster> join_cluster() {
  const int processes = launched_processes();
  if (processes <= 1) return std::make_unique<PlacedCluster>();

  // Global, because MPI loads modules of its own that need its symbols.
  void* module = dlopen("libgaussmith-mpi.so", RTLD_NOW | RTLD_GLOBAL);
  void* start = module != nullptr ? dlsym(module, "gaussmith_start_mpi") : nullptr;
  if (start == nullptr) {
    throw Error("started as one of {} processes, but MPI is not installed or was not built in: {}", processes,
                dlerror());
  }
  std::unique_ptr<PlacedCluster> cluster(reinterpret_cast<decltype(&gaussmith_start_mpi)>(start)());
  if (cluster->size() != processes) {
    throw Error(
        "started as one of {} processes, but MPI sees {}; use the mpirun of the MPI that Gaussmith was built "
        "with, or srun --mpi=pmix",
        processes, cluster->size());
  }
  return cluster;
}

}  // namespace gaussmith
