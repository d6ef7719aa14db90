#pragma once

#include "kernels/control/densities.h"
#include "kernels/search.h"

namespace gaussmith::control {

Traversal traverse(const SearchGraph& graph, const Densities& densities, const Matrix& frames,
                   const SearchOptions& options);

}  // namespace gaussmith::control
