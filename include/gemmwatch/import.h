/* Benchmark tools' output, and run documents, read into runs. */
#ifndef GEMMWATCH_IMPORT_H
#define GEMMWATCH_IMPORT_H

#include "gemmwatch/run.h"
#include "gemmwatch/trace.h"

enum {
    IMPORT_ROWS_MAX = 2 * RUN_RESULTS_MAX, /* of a file: its lines of figures, and its results */
    IMPORT_UNPACKED_MAX_MIB = 256          /* for a gzipped file, or one member of an archive */
};

/* Where the user gave the options, which is how messages must name them. */
typedef enum {
    WORDING_FLAGS,
    WORDING_INPUT_FLAGS, /* of a command whose --format is its output's, so --input-format */
    WORDING_QUERY,
    WORDING_RECIPE,
} ImportWording;

/* Zeroed, it recognises the format and adds nothing. */
typedef struct {
    const char *format;
    const char *encoding;  /* NULL for UTF-8 */
    const char *unit;      /* for figures that the file gives without one */
    const char *file_name; /* a hint, such as which collective a log is of */
    Fields settings;       /* text: run fields, op, config, label, tag.NAME and parameters */
    ImportWording wording;
    Trace *trace; /* in place of the bytes, of a file that was read as a stream */

    /*
     * Asked only once the file proves to hold a table, since a server may have to answer. It sets
     * `mapping` to a saved one that the caller frees, or leaves it NULL.
     */
    bool (*find_mapping)(void *data, cJSON **mapping, GError **error);
    void *mapping_data;
    bool refits_mapping; /* a table that no longer fits keeps the roles of the columns it still has
                          */

    /*
     * An object to fill, even on a refusal: "format", and for tables "tables" with what each column
     * became, and "mapping" to save if they were read.
     */
    cJSON *explanation;
} ImportOptions;

/* Whether this is a mapping as users save it: {"tables": [{HEADING: ROLE}], "set": {NAME: VALUE}}.
 */
bool import_mapping_check(const cJSON *mapping, GError **error);

/* An explanation's "tables", for a terminal. */
void import_write_columns(const cJSON *explanation, GString *out);

/* An option as its reader would type it: "--unit ms" and "--set ranks=8", or "ranks=8" in a URL. */
char *import_option(const ImportOptions *options, const char *name, const char *value);

/* Adds one setting, refusing a second value for a name. */
bool import_options_set(ImportOptions *options, const char *name, const char *value,
                        GError **error);

/* Refuses options that no file could be read with. import_runs does so too. */
bool import_options_check(const ImportOptions *options, GError **error);

/* Gives at least one run, each valid as a run document, or NULL. `warnings` collects strings. */
GPtrArray *import_runs(const char *bytes, size_t size_bytes, const ImportOptions *options,
                       GPtrArray *warnings, GError **error);

/* The names that `format` takes, separated by commas. */
char *import_format_names(void);

#endif
