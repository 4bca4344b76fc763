/* A suite: a named list of cases. docs/suites.md describes its JSON form. */
#ifndef GEMMWATCH_SUITE_H
#define GEMMWATCH_SUITE_H

#include "gemmwatch/run.h"

typedef struct {
    Case subject;
    char *label;
    guint rank; /* from 1; the passes of one shape share it */
} SuiteCase;

typedef struct {
    char *name;
    char *description;
    char *main_branch; /* NULL leaves the default branch to its runs */
    GArray *cases;     /* SuiteCase */
    Run *reference;    /* published figures to compare with, or NULL */
    bool is_built_in;
    GHashTable *case_positions; /* suite_add_case's own */
    GHashTable *shape_ranks;    /* likewise */
} Suite;

Suite *suite_new(const char *name);
void suite_free(Suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/* Copies a normalised case in. A bwd case becomes its two gradients; a repeat only adds its label.
 */
void suite_add_case(Suite *suite, const Case *subject, const char *label);

bool suite_check_name(const char *name, GError **error);

/* Reads a definition and expands its sweeps. Writing gives every case on its own. */
Suite *suite_from_json(const cJSON *json, GError **error);
cJSON *suite_to_json(const Suite *suite);
cJSON *suite_header_to_json(const Suite *suite);

/* The built-in suites. catalog_suite gives NULL for any other name. */
GPtrArray *catalog_suite_names(void);
Suite *catalog_suite(const char *name);

#endif
