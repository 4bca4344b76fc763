/* A target feeds one input to a parser, and aborts if what must hold of the outcome does not. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "gemmwatch/device.h"
#include "gemmwatch/run.h"

typedef struct {
    const char *bytes; /* with no NUL after them, so that reading past their end is caught */
    size_t size_bytes;
    const char *text;   /* the same up to the first NUL, in any encoding */
    const char *format; /* of a target that stands for one importer; else NULL */
} Input;

typedef void Target(const Input *input);

/* imports.c */
Target fuzz_import;
Target fuzz_filter;
Target fuzz_report;
Target fuzz_unpack;

/* exports.c */
Target fuzz_export;

/* documents.c */
Target fuzz_agent_config;
Target fuzz_device;
Target fuzz_job;
Target fuzz_json;
Target fuzz_run;
Target fuzz_schedule;
Target fuzz_suite;
Target fuzz_model;

/* requests.c */
Target fuzz_body;
Target fuzz_log;
Target fuzz_request;

/* words.c */
Target fuzz_channel;
Target fuzz_launcher;
Target fuzz_number;
Target fuzz_scalar;
Target fuzz_selector;
Target fuzz_specification;
Target fuzz_text;

/* A parser either succeeds or says why, and never both. Gives `is_read`, and clears the error. */
static inline bool expect_outcome(bool is_read, GError **error)
{
    if (is_read) {
        g_assert_no_error(*error);
    } else {
        g_assert_nonnull(*error);
        g_assert_cmpstr((*error)->message, !=, "");
    }
    g_clear_error(error);
    return is_read;
}

/* expect.c. The input as JSON, or NULL. */
cJSON *input_json(const Input *input);

/* Each aborts unless what is printed reads back, and then prints the same. */
void expect_run_reads_back(const Run *run);
void expect_device_reads_back(const Device *device);

cJSON *json_printed_and_read(const cJSON *json);
void expect_same_json(const cJSON *left, const cJSON *right);

#endif
