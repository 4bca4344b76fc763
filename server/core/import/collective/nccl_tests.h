/* One test of nccl-tests, as printed: read from text or JSON, then made into results. */
#ifndef CORE_IMPORT_NCCL_TESTS_H
#define CORE_IMPORT_NCCL_TESTS_H

#include "launch.h"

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
    bool has_blank_redop;        /* under a heading for it, as old versions print alltoall */
    int64_t root;
    char algorithm[3 * NCCL_WORD_BYTES]; /* rccl-tests' algo, proto and nchannels, or empty */
    NcclHalf halves[PLACEMENT_COUNT];
} NcclRow;

typedef struct {
    Run *header;   /* the device, hosts and versions */
    char *op;      /* NULL unless the log names it */
    Launch launch; /* its line_number is 0 until the test has started */
    size_t rank_line_count;
    size_t listed_ranks;      /* one more than the highest rank listed; 0 if none is */
    bool is_list_open;        /* something was left out after the last Rank line */
    double ranks_per_process; /* 0 unless the banner is there */
    double max_bytes;         /* these three likewise; only one of the steps is set */
    double step_factor;
    double step_bytes;
    bool is_cpu_time;
    bool has_banner;
    bool has_footer;
    bool footer_says_failed;
    char *failure; /* the first failure message */
    GArray *rows;  /* NcclRow */
} NcclTest;

NcclTest nccl_test_new(void);
void nccl_test_clear(NcclTest *test);
NcclRow *nccl_test_row(const NcclTest *test, guint position);

/* `host` and `device` may be NULL. */
void nccl_test_add_host(NcclTest *test, const char *host, const char *device);

/* From a code such as 22807, for 2.28.7. */
void nccl_test_set_version(NcclTest *test, double code);

/* `redop` may be NULL or "none". */
void nccl_row_set_redop(NcclRow *row, const char *redop);

bool nccl_json_detect(const cJSON *value);
bool nccl_json_parse(const cJSON *report, Import *import, GError **error);

/* nccl_infer.c: turns the times of a log that is in milliseconds into microseconds. */
void nccl_test_settle_unit(NcclTest *test);

/* What algbw times the time comes to; NAN in old logs whose algbw is of something else. */
double nccl_half_work(const NcclRow *row, const NcclHalf *half);

/* These ask for what the log leaves open. `ranks` is NAN where it has no word of them at all. */
const char *nccl_test_op(const NcclTest *test, const Import *import, GError **error);
bool nccl_test_ranks(const NcclTest *test, const char *op, const Import *import, double *ranks,
                     GError **error);

/* nccl_sweep.c: adds the test's results to the import. */
bool nccl_sweep_add(const NcclTest *test, Launches *launches, Import *import, GError **error);

#endif
