/*
 * An adapter reads one format. It is pure: text in, runs out. To add one, write a file like
 * primus_turbo.c, declare it here and add it to the table in import.c.
 */
#ifndef CORE_IMPORT_ADAPTER_H
#define CORE_IMPORT_ADAPTER_H

#include "gemmwatch/error.h"
#include "gemmwatch/import.h"
#include "gemmwatch/text.h"

typedef struct {
    const ImportOptions *options;
    GPtrArray *runs;     /* what the adapter has read; cases need not be normalised or unique */
    GPtrArray *warnings; /* through import_warn */
    size_t warning_count;
} Import;

typedef struct {
    const char *name;
    bool (*detect)(const char *text);
    bool (*parse)(const char *text, Import *import, GError **error); /* UTF-8, "\n" line ends */
} Adapter;

extern const Adapter composable_kernel_adapter;
extern const Adapter nccl_tests_adapter;
extern const Adapter primus_turbo_adapter;
extern const Adapter run_document_adapter;

/* Every data line that an adapter passes over or doubts gets one of these. */
void import_warn(Import *import, size_t line_number, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The run with the same fields as `header`, added if there is none yet. */
Run *import_run_like(Import *import, const Run *header);

/* settings.c: applies --set to a run that an adapter made. */
bool settings_apply(const Fields *settings, Run *run, GPtrArray *warnings, GError **error);

#endif
