/* Keeps host memory resident on the device, as `#pragma opi data` and `update` do. Regions of C
   and the host forms of ParaC kernels then use the device's copy, and move nothing. */
#ifndef PARAC_DATA_H
#define PARAC_DATA_H

#include "parac/parac.h"

/* NOLINTBEGIN(modernize-*): this is C. */

#ifdef __cplusplus
extern "C" {
#endif

typedef enum parac_data_use {
  PARAC_DATA_SCRATCH = 0,
  PARAC_DATA_IN = 1,  /* copied to the device on entry */
  PARAC_DATA_OUT = 2, /* what kernels wrote is copied back on exit */
  PARAC_DATA_INOUT = 3
} parac_data_use;

/* Entries may nest and overlap. Bytes that are resident already are not copied, and they stay
   until the last entry that holds them has exited. An exit names the range of its entry. */
parac_status parac_data_enter(const void* host, size_t bytes, parac_data_use use);
parac_status parac_data_exit(const void* host, size_t bytes);

/* Both skip the bytes that are not resident. */
parac_status parac_data_update_host(void* host, size_t bytes);
parac_status parac_data_update_device(const void* host, size_t bytes);

/* The device's address of a resident byte, until its exit; or null. Enqueue the work that uses it
   on parac_data_stream(), a cudaStream_t. */
void* parac_data_device_pointer(const void* host);
void* parac_data_stream(void);

/* All that the runtime has copied so far, in this process. */
uint64_t parac_bytes_to_device(void);
uint64_t parac_bytes_to_host(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*) */

/* The runtime gets its device from whichever CUDA source the program has. */
#if defined(__CUDACC__) || defined(PARAC_SIMULATOR)
#include "parac/cuda_device.cuh"
#endif

#endif
