#pragma once

// Stands in for the toolkit's header. The emulator names a kernel by the range that it is launched in.
int nvtxRangePushA(const char* name);
int nvtxRangePop();
