// Compiled alone: it is the kernels' own source, given to the host's compiler.
#include "kernels/cuda/device/mapping.cu"
#include "kernels/cuda/device/moments.cu"
#include "kernels/cuda/device/peak.cu"
#include "kernels/cuda/device/scoring.cu"
#include "kernels/cuda/device/search.cu"
#include "kernels/cuda/device/statistics.cu"
