/* The code that cuda and rocm share, and what each of them defines for it. */
#ifndef RUNNER_BACKENDS_GPU_GPU_H
#define RUNNER_BACKENDS_GPU_GPU_H

#include "../accelerator/library.h"
#include "../accelerator/vendor.h"
#include "api.h"

#define CONSTANT_MEMBER(name, value, official) int name;
#define CONSTANT_VALUE(name, value, official) .name = (value),

typedef struct {
    RUNTIME_FUNCTIONS(FUNCTION_MEMBER)
} RuntimeFunctions;

typedef struct {
    LT_FUNCTIONS(FUNCTION_MEMBER)
} LtFunctions;

typedef struct {
    CCL_FUNCTIONS(FUNCTION_MEMBER)
} CclFunctions;

typedef struct {
    RUNTIME_CONSTANTS(CONSTANT_MEMBER)
    LT_CONSTANTS(CONSTANT_MEMBER)
} GpuCodes;

typedef struct {
    int index;
    void *stream;
    void *lt;
    void *workspace;
    size_t workspace_bytes;
    bool has_tf32; /* without it, the libraries quietly use fp32 */
} GpuDevice;

extern RuntimeFunctions runtime;
extern LtFunctions lt;
extern CclFunctions ccl;
extern GpuDevice gpu;

/* Each gives whether the status is success, and if not says that `action` failed, and why. */
bool runtime_ok(int status, const char *action, BackendMessage *message);
bool lt_ok(int status, const char *action, BackendMessage *message);

/* As in "0000:3b:00.0". The management libraries number devices otherwise than the runtime. */
bool gpu_pci_address(int index, char address[32]);

/* One group's GEMM as BLAS sees it. Its C is column-major, so our B comes first and our A second.
 */
typedef struct {
    int64_t rows;
    int64_t columns;
    int64_t depth;
    int first_operation;
    int second_operation;
    int64_t first_stride;
    int64_t second_stride;
} BlasShape;

typedef struct {
    int input;
    int output;
    int compute;
    int scale;
    const void *one; /* in the scale's type */
    const void *zero;
} BlasTypes;

/* blas.c */
BlasShape blas_shape(const Operands *operands, size_t group);
bool blas_types(const BackendProblem *problem, BlasTypes *types, BackendMessage *message);

/* The rest is the vendor's to define. */
typedef struct {
    Library *runtime;
    Library *lt;
    Library *ccl;
    const char *lt_name;
    const char *ccl_name;
    const char *no_device_advice;
    size_t workspace_bytes; /* by default */
    size_t cache_min_bytes; /* where the L2 is not the last level */
    bool fp8_output_needs_bf16_addend;
    Code statuses[12]; /* BLASLt's, in words */
} GpuVendor;

extern const GpuVendor vendor;
extern const GpuCodes codes;

bool vendor_device_name(int index, BackendDevice *device, BackendMessage *message);
void vendor_describe(BackendSession *session);
bool vendor_open(BackendSession *session, BackendMessage *message);

/* Adds what only this vendor has to a heuristic's preferences. Gives BLASLt's status. */
int vendor_set_preferences(void *preference);

/* Enough for another program to pick the same algorithm. */
void vendor_name_algorithm(const void *algorithm, char *name, size_t capacity_bytes);

/* All the groups that have work, in one call. `create` gives NULL if it has none for their types.
 */
typedef struct Grouped Grouped;
typedef struct {
    Grouped *(*create)(const Operands *operands, const BlasTypes *types);
    bool (*launch)(const Grouped *grouped, size_t set, BackendMessage *message);
    void (*destroy)(Grouped *grouped);
} GroupedOps;

extern const GroupedOps *const vendor_grouped; /* or NULL */

#endif
