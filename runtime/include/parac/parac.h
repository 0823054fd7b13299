/* The C interface of the ParaC runtime. Every generated header includes it. */
#ifndef PARAC_PARAC_H
#define PARAC_PARAC_H

#include <dlpack/dlpack.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(modernize-*): this is C. */

/* Elements of the storage types: CUDA's own types in C++, and their bits in C. */
#ifdef __cplusplus
/* NOLINTBEGIN(readability-identifier-naming) */
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
struct __half;
struct __nv_bfloat16;
/* NOLINTEND(readability-identifier-naming) */
typedef __nv_fp8_e4m3 parac_float8_e4m3;
typedef __nv_fp8_e5m2 parac_float8_e5m2;
typedef __half parac_half;
typedef __nv_bfloat16 parac_bfloat16;
extern "C" {
#else
typedef uint8_t parac_float8_e4m3;
typedef uint8_t parac_float8_e5m2;
typedef uint16_t parac_half;
typedef uint16_t parac_bfloat16;
#endif

typedef enum parac_status {
  PARAC_OK = 0,
  PARAC_INVALID_ARGUMENT = 1, /* a size, shape, type, pointer or workspace */
  PARAC_REQUIRE_FAILED = 2,
  PARAC_ARITHMETIC_ERROR = 3, /* a division by zero, or an overflow in sizes */
  PARAC_NO_DEVICE = 4,        /* no driver, or no GPU */
  PARAC_OUT_OF_MEMORY = 5,
  PARAC_DEVICE_ERROR = 6,
  PARAC_NO_FILE = 7,    /* it does not exist, or its folder does not */
  PARAC_FILE_ERROR = 8, /* the system refused a read or a write */
  PARAC_BAD_FILE = 9    /* it is cut or corrupt, or does not have what was asked for */
} parac_status;

/* Why this thread's latest failed call failed. Valid until its next failure. */
const char* parac_last_message(void);

/* Where an _async call runs. Start from PARAC_LAUNCH_INIT; a null pointer means the same. */
typedef struct parac_launch {
  size_t size;     /* sizeof(parac_launch) */
  void* stream;    /* a cudaStream_t */
  void* workspace; /* device memory, or null for the runtime to lend its own */
  size_t workspace_bytes;
} parac_launch;

#define PARAC_LAUNCH_INIT {sizeof(parac_launch), NULL, NULL, 0}
#define PARAC_WORKSPACE_ALIGNMENT 16

/* The rest serves callers that meet a kernel only at run time. */

#define PARAC_MAX_RANK 8

typedef enum parac_type {
  PARAC_BOOL,
  PARAC_CHAR,
  PARAC_UCHAR,
  PARAC_SHORT,
  PARAC_USHORT,
  PARAC_INT,
  PARAC_UINT,
  PARAC_LONG,
  PARAC_ULONG,
  PARAC_FLOAT8_E4M3,
  PARAC_FLOAT8_E5M2,
  PARAC_HALF,
  PARAC_BFLOAT16,
  PARAC_FLOAT,
  PARAC_DOUBLE
} parac_type;

/* As ParaC spells it. */
const char* parac_type_name(parac_type type);
/* What a tensor of that type must have. The codes of bool and the 8-bit floats are DLPack 1.1's. */
DLDataType parac_dtype(parac_type type);

typedef enum parac_role { PARAC_SIZE, PARAC_SCALAR, PARAC_IN, PARAC_OUT, PARAC_INOUT } parac_role;

typedef struct parac_parameter {
  const char* name;
  parac_role role;
  parac_type type;
  int rank;
  const char* extents[PARAC_MAX_RANK]; /* as text; one that is just a size's name binds it */
  bool is_optional;
  bool is_strided;
} parac_parameter;

typedef struct parac_type_argument {
  const char* name;
  parac_type type;
} parac_type_argument;

typedef union parac_value {
  int64_t integer; /* a size, or a scalar of an integer type; the bits of a ulong */
  double real;     /* a scalar of a floating type */
  void* data;      /* a matrix */
} parac_value;

typedef struct parac_shape {
  int64_t extents[PARAC_MAX_RANK];
} parac_shape;

struct parac_device;

/* One kernel with one choice of types. Later releases may add members at the end of this struct
   and of parac_parameter. Each callback gets `context` and a value for each parameter. After those
   come, for each matrix in turn: if it is optional, whether it is there; and if it is strided,
   whether it is dense, and its strides. */
typedef struct parac_signature {
  size_t size;      /* sizeof(parac_signature) */
  const char* name; /* without prefix or types */
  int type_argument_count;
  const parac_type_argument* type_arguments;
  int parameter_count;
  size_t parameter_size;             /* sizeof(parac_parameter) */
  const parac_parameter* parameters; /* in source order, then the sizes */

  void* context;
  /* Checks the requirements, then sets shapes[i] for each parameter i that is a matrix. */
  parac_status (*shapes)(void* context, const parac_value* values, parac_shape* shapes);
  /* The values are followed by the addresses of the workspace's buffers. */
  parac_status (*run)(void* context, const parac_value* values, void* stream);
  /* Null if `run` works on host memory, in place. */
  struct parac_device* device;
  int buffer_count;
  /* Sets the bytes of each buffer, from the sizes and integer scalars alone. */
  parac_status (*buffers)(void* context, const parac_value* values, size_t* bytes);
} parac_signature;

/* For callbacks: copies the message for parac_last_message, and returns the status. */
parac_status parac_fail(parac_status status, const char* message);

/* A call has one of these for each parameter of the signature. */
typedef struct parac_argument {
  const DLTensor* tensor; /* a matrix, or null if it is absent */
  parac_value value;      /* a scalar or a size */
  bool given;             /* whether `value` is set */
} parac_argument;

/* Works out the sizes that are not given, and sets shapes[i] for each parameter i that is a matrix.
   Tensors of `out` matrices may be null, and then an optional one is there if it is `given`. Of the
   other tensors it checks the types, the shapes and the overlaps, whatever their strides. */
parac_status parac_bind(const parac_signature* kernel, parac_argument* arguments,
                        parac_shape* shapes);

/* Checks everything and runs the kernel: as its host form if the tensors are in host memory, and
   as its _async form if they are on the device. Sizes that the tensors fix need not be given. */
parac_status parac_call(const parac_signature* kernel, const parac_launch* on,
                        const parac_argument* arguments);

/* Sets the bytes of workspace for a call whose sizes parac_bind has set. */
parac_status parac_measure(const parac_signature* kernel, const parac_argument* arguments,
                           size_t* bytes);

/* What `const parac_module* parac_module_<prefix><name>(void)` of a generated file returns. The
   functions are those of the runtime that the file was linked with. */
typedef struct parac_module {
  size_t size; /* sizeof(parac_module) */
  int kernel_count;
  const parac_signature* const* kernels;
  parac_status (*bind)(const parac_signature*, parac_argument*, parac_shape*);
  parac_status (*call)(const parac_signature*, const parac_launch*, const parac_argument*);
  const char* (*last_message)(void);
  parac_status (*measure)(const parac_signature*, const parac_argument*, size_t*);
} parac_module;

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*) */

#endif
