/* JSON as other tools write it: amid log lines, with NaN, with numbers in strings, or cut off. */
#ifndef CORE_IMPORT_FOREIGN_JSON_H
#define CORE_IMPORT_FOREIGN_JSON_H

#include "adapter.h"

typedef struct {
    const char *rest;
    cJSON *value; /* the current one; NULL if it is broken. NaN and Infinity have become null */
    size_t line_number;
    size_t last_line_number;
    bool is_cut_off; /* the value then has only its whole entries */
} JsonValues;

/* The objects, and lists of objects, that start a line or follow one another. */
JsonValues json_values_of(const char *text);
bool json_values_next(JsonValues *values);
void json_values_clear(JsonValues *values);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JsonValues, json_values_clear)

/* These take any `object`, even NULL. Text that is empty counts as absent. */
const char *foreign_text(const cJSON *object, const char *name);
double foreign_number(const cJSON *object, const char *name); /* NAN when absent */

/* Copies a member that is text into a run's env. */
void foreign_copy_env(const cJSON *object, const char *name, Run *header, const char *env_name);

#endif
