#pragma once

#include <memory>

#include "base/cluster.h"

namespace gaussmith {

/// A cluster that knows how its ranks share machines. This base class is a cluster of one.
class PlacedCluster : public Cluster {
 public:
  /// The number of this rank among those on its machine, for choosing a GPU.
  virtual int local_rank() const { return 0; }
  /// How many ranks share this machine's memory.
  virtual int local_size() const { return 1; }
  /// This rank's share of the cores that it may run on, as with_threads takes it.
  virtual int fair_threads() const { return 0; }
};

/// A cluster of one, unless mpirun or srun started several processes; only then is MPI loaded.
/// Call it once, from the thread that will use the result.
///
/// The cluster lasts until the process exits. An exit status other than 0 then ends every rank, so a
/// rank that fails has only to report its error and exit.
std::unique_ptr<PlacedCluster> join_cluster();

}  // namespace gaussmith
