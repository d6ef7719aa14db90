#pragma once

#include "base/front_end.h"
#include "kernels/spectra.h"

namespace gaussmith {

/// The numbers behind the style's MFCC. The sample rate must be set.
/// Throws an Error that names the recipe key if the settings cannot work.
SpectralPlan spectral_plan(const FrontEnd& front_end);

}  // namespace gaussmith
