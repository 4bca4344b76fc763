/* One test of nccl-tests, as printed: read from text or JSON, interpreted by nccl_sweep.c. */
#ifndef CORE_IMPORT_NCCL_TESTS_H
#define CORE_IMPORT_NCCL_TESTS_H

#include "collective.h"

enum {
    NCCL_WORD_BYTES = 24,
    NCCL_NO_ROOT = -1,
};

typedef enum {
    OUT_OF_PLACE,
    IN_PLACE,
    PLACEMENT_COUNT,
} Placement;

typedef struct {
    bool is_present;
    Printed time_us;
    Printed algorithm_gb_per_s;
    Printed bus_gb_per_s;
    double check;            /* NAN for N/A */
    bool check_is_deviation; /* the old "error" column, not a count of wrong elements */
} NcclHalf;

typedef struct {
    size_t line_number;
    double size_bytes;
    double element_count;
    char type[NCCL_WORD_BYTES];
    char redop[NCCL_WORD_BYTES]; /* empty where there is none */
    int64_t root;
    NcclHalf halves[PLACEMENT_COUNT];
} NcclRow;

typedef struct {
    Run *header; /* the device, hosts and versions */
    char *op;    /* NULL unless the log names it */
    size_t line_number;
    size_t rank_count; /* 0 unless the log lists the ranks */
    bool is_cpu_time;
    bool has_banner;
    bool has_footer;
    bool footer_says_failed;
    char *failure; /* the first failure message */
    GArray *rows;  /* NcclRow */
} NcclTest;

NcclTest nccl_test_new(size_t line_number);
void nccl_test_clear(NcclTest *test);

/* `host` and `device` may be NULL. */
void nccl_test_add_rank(NcclTest *test, const char *host, const char *device);

/* From a code such as 22807, for 2.28.7. */
void nccl_test_set_version(NcclTest *test, double code);

/* `redop` may be NULL or "none". */
void nccl_row_set_redop(NcclRow *row, const char *redop);

bool nccl_json_detect(const cJSON *value);
bool nccl_json_parse(const cJSON *report, Import *import, GError **error);

/* Works out what the test left unsaid, and adds its results to the import. */
bool nccl_sweep_add(const NcclTest *test, Import *import, GError **error);

#endif
