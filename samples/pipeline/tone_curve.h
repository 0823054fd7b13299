// Raises the contrast of values from 0 to 1, in place. They are in host memory, resident or not.
#pragma once

#include <parac/parac.h>

#ifdef __cplusplus
extern "C" {
#endif

parac_status tone_curve(float* values, int count);

#ifdef __cplusplus
}
#endif
