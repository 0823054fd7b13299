/* Moves data between files and memory: byte ranges, and named matrices in safetensors files.
   Memory may be the device's or the host's. The address of a resident array stands for its copy on
   the device. Link libparac_storage.a ahead of libparac.a. */
#ifndef PARAC_STORAGE_H
#define PARAC_STORAGE_H

#include "parac/data.h"

/* NOLINTBEGIN(modernize-*): this is C. */

#ifdef __cplusplus
extern "C" {
#endif

/* Each gives way to the next where it cannot work. */
typedef enum parac_storage_path {
  PARAC_STORAGE_AUTO = 0,
  PARAC_STORAGE_CUFILE = 1, /* GPUDirect Storage */
  PARAC_STORAGE_DIRECT = 2, /* past the page cache, through a ring of pinned buffers */
  PARAC_STORAGE_PLAIN = 3   /* through the page cache and the same ring */
} parac_storage_path;

/* Start from PARAC_STORAGE_OPTIONS_INIT; a null pointer means the same. */
typedef struct parac_storage_options {
  size_t size;             /* sizeof(parac_storage_options) */
  void* stream;            /* a cudaStream_t, whose earlier work the call follows */
  parac_storage_path path; /* the first to try */
  int depth;               /* chunks in flight, up to 16; or 0 to choose */
  size_t chunk_bytes;      /* a multiple of 4 KiB, up to 16 MiB; or 0 to choose */
} parac_storage_options;

#define PARAC_STORAGE_OPTIONS_INIT {sizeof(parac_storage_options), NULL, PARAC_STORAGE_AUTO, 0, 0}

/* Later releases may add members at the end. */
typedef struct parac_storage_report {
  parac_storage_path path;
  int depth;
  size_t chunk_bytes;
  uint64_t bytes;
} parac_storage_report;

/* How this thread's latest transfer went, or the one that it last waited for. */
const parac_storage_report* parac_storage_last_report(void);
const char* parac_storage_path_name(parac_storage_path path);

/* Work that has been started. Wait for each job once, which frees it. */
typedef struct parac_storage_job parac_storage_job;
parac_status parac_storage_wait(parac_storage_job* job);

/* A write creates the file if need be, and keeps its other bytes. */
parac_status parac_storage_read(const char* file, uint64_t offset, size_t bytes, void* to,
                                const parac_storage_options* options);
parac_status parac_storage_write(const char* file, uint64_t offset, size_t bytes, const void* from,
                                 const parac_storage_options* options);

/* These take their turn in the stream: its later work follows them. */
parac_status parac_storage_read_async(const char* file, uint64_t offset, size_t bytes, void* to,
                                      const parac_storage_options* options,
                                      parac_storage_job** job);
parac_status parac_storage_write_async(const char* file, uint64_t offset, size_t bytes,
                                       const void* from, const parac_storage_options* options,
                                       parac_storage_job** job);

/* Dense and row-major. A scalar has rank 0. */
typedef struct parac_matrix {
  const char* name;
  void* data;
  parac_type type;
  int rank;
  int64_t extents[PARAC_MAX_RANK];
} parac_matrix;

/* Replaces the file with a checkpoint of the matrices, in one step and durably. */
parac_status parac_storage_save(const char* file, const parac_matrix* matrices, size_t count,
                                const parac_storage_options* options);
/* The same from a snapshot, so that later work may change the matrices at once. */
parac_status parac_storage_save_async(const char* file, const parac_matrix* matrices, size_t count,
                                      const parac_storage_options* options,
                                      parac_storage_job** job);

/* Fills the matrices from a checkpoint or any other safetensors file, which may have more. A file
   that is cut, corrupt or has other types or shapes changes none of them. */
parac_status parac_storage_load(const char* file, const parac_matrix* matrices, size_t count,
                                const parac_storage_options* options);

/* The tensors of a file that can be matrices, with null `data`. Release them with free(). */
parac_status parac_storage_list(const char* file, parac_matrix** matrices, size_t* count);

/* Times a folder's disk for about a second. This process's later transfers on that disk use the
   chunk size and depth that it finds, which parac_storage_last_report gives. */
parac_status parac_storage_calibrate(const char* folder);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*) */

#endif
