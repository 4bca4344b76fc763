/*
 * A table is read in four steps. grid.c finds its cells; its columns get their roles from the user,
 * a saved or built-in mapping, or propose.c; a mapping with any doubt is refused; and row.c and
 * figures.c apply it.
 */
#ifndef CORE_IMPORT_TABLE_H
#define CORE_IMPORT_TABLE_H

#include "grid.h"

static inline const char *or_empty(const char *text)
{
    return text != NULL ? text : "";
}

/* column.c */

typedef enum {
    ROLE_IGNORE,
    ROLE_VALUE,
    ROLE_PARAM,
    ROLE_PARAMS,   /* a JSON object of them */
    ROLE_SHAPE,    /* `name` is the order of the sides */
    ROLE_ELEMENTS, /* a collective's size, in elements of its dtype */
    ROLE_OP,
    ROLE_LABEL,
    ROLE_CONFIG,
    ROLE_TAG,
    ROLE_CALLS, /* in one step of a workload */
    ROLE_METRIC,
    ROLE_UNIT,
    ROLE_CHECK,
    ROLE_ERRORS, /* anything but zero, false or nothing is a failure */
    ROLE_RUN,    /* the run field `name`, such as its device */
    ROLE_ENV,
    ROLE_UNKNOWN, /* only while a mapping is being proposed */
} Role;

typedef struct {
    const char *heading;
    char *key; /* by which options and mappings name it; unique within its table */
    Role role;
    bool is_settled; /* by an option or a mapping, so not to be proposed or doubted */
    bool is_bare;    /* an option gave only its role, so its heading still says the rest */

    /* NULL where they do not apply. A check with a config or parameters holds only for those. */
    char *name;
    char *unit;
    char *config;
    char *metric;
    char *better;
    Fields params;

    const char *doubt;
    const char *const *choices; /* roles or settings that settle it; UNIT and KEY are its own */
} Column;

#define DOUBT_NO_UNIT "its unit is not stated"
#define DOUBT_CONFIG_OR_METRIC "it may be another way to do the same work, or another part of it"

/* A role as users write it: "ignore", "param,name=m", "ms,config=ours,dtype=fp16". */
bool column_read_role(Column *column, const char *text, GError **error);
char *column_print_role(const Column *column);
void column_clear(Column *column);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Column, column_clear)

const char *column_name(const Column *column);

/* Whether its heading is still to say what its figures are of. */
bool column_is_open(const Column *column);

/* Whether rows that differ in it are different results. */
bool column_identifies(const Column *column);

/* A column keeps its first doubt. Of a settled one, only the figures can be doubted. */
void column_doubt(Column *column, const char *doubt, const char *const *choices);

/* mapping.c */

typedef struct {
    Grid *grid;
    GArray *columns; /* Column */
    Import *import;
    const cJSON *built_in; /* the built-in mapping that fits it, or NULL */
    bool has_row_units;    /* a column of metrics states some */
    char *corner_unit;     /* stated over the names of the rows, for all the figures */
    guint absent_roles;    /* a bit for each role that no column has; 0 until they are settled */
    char decimal_mark;     /* 0 where the table does not show it */
} Mapping;

static inline Column *mapping_column(const Mapping *mapping, guint position)
{
    return &g_array_index(mapping->columns, Column, position);
}

/* With no roles yet. */
Mapping *mapping_new(Grid *grid, Import *import);
void mapping_free(Mapping *mapping);
void mapping_add_column(Mapping *mapping, const char *heading);
guint mapping_first(const Mapping *mapping, Role role); /* the width, if there is none */
bool mapping_has(const Mapping *mapping, Role role);
bool mapping_has_param(const Mapping *mapping, const char *name); /* as a column or a setting */
bool mapping_is_gemm(const Mapping *mapping);
bool mapping_is_side(const Mapping *mapping, const Column *column);
bool mapping_is_collective(const Mapping *mapping);

/* The unit that the table's corner or the row's titles state, or NULL. */
const char *mapping_stated_unit(const Mapping *mapping, guint row);

/* The row's first cell of that role that is not empty, or NULL. */
const char *mapping_cell(const Mapping *mapping, guint row, Role role);

/* These settle the columns of a file's tables. */
bool mappings_apply_saved(const GPtrArray *mappings, const cJSON *saved, GError **error);
bool mappings_apply_options(const GPtrArray *mappings, const Fields *settings, GError **error);

/* Adds what a mapping's "set" has and `options` lack. */
void mapping_add_settings(const cJSON *mapping, ImportOptions *options);
cJSON *mappings_to_json(const GPtrArray *mappings, const ImportOptions *options);

/* built_in.c: the mappings in server/catalog/mappings. */
const cJSON *built_in_find(const Mapping *mapping, const char *format, const char **name);
void built_in_apply(Mapping *mapping, const cJSON *built_in);

/* heading.c */

/* What a heading's words say. A string is NULL where they do not. */
typedef struct {
    char *unit;
    char *dtype;
    const char *pass;
    char *statistic; /* "median" */
    char *quantity;  /* "cpu", "total" */
    char *rest;      /* the other words, in lower case */
    bool names_time;
    bool names_rate;
    bool names_measurement; /* of either kind, or of no certain kind */
    bool names_check;
} Heading;

Heading heading_read(const char *text);
void heading_clear(Heading *heading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Heading, heading_clear)

/* "Input Shape" is input_shape. */
char *heading_name(const char *text);
char *heading_unit(const char *text);
bool heading_is_derived(const char *text);
bool heading_is_of_memory(const Heading *heading);
bool unit_is_of_bytes(const char *unit);
bool unit_is_of_time(const char *name);

/* The word such as "before" or "v2" in it, or NULL. */
char *heading_version(const char *text);

/* Such a word, or else a library's name. */
char *heading_alternative(const char *text);
bool heading_names_alternative(const char *text);

/* evidence.c */

/* Of a column's distinct cells. */
typedef struct {
    guint filled; /* neither empty nor a stand-in for a figure */
    guint figures;
    guint with_unit;
    guint relative;   /* such as 12% or 1.5x */
    guint fractions;  /* not whole */
    guint precise;    /* with more digits than a setting has */
    guint round;      /* small, or a multiple of eight, as sizes are */
    guint padded;     /* such as 0.500000 */
    guint compound;   /* text that holds a figure with its unit */
    guint unit_names; /* such as "Latency (ms)" */
    guint shapes;
    guint types;
    guint alternatives; /* such as "before" or "cublas" */
    guint verdicts;
    guint failures;
    guint flags;   /* true, false, 1 or 0 */
    guint denials; /* false or 0 */
    double least;
    bool repeats;
} Tally;

/* What a heading leaves for identity.c to decide, once the measurements are known. */
typedef enum {
    HINT_NONE,
    HINT_SPARE,  /* a parameter only if rows would otherwise be alike */
    HINT_TUNING, /* a tuner's choice */
    HINT_VAGUE,  /* "kernel" or "config", which may name a way to compute a case, or the case */
} Hint;

typedef struct {
    Heading heading;
    Tally cells;
    bool is_numeric;
    Hint hint;
} Evidence;

GArray *evidence_gather(const Mapping *mapping);

/* Whether, in every row, the column is one earlier measurement over another. */
bool evidence_is_ratio(const Mapping *mapping, const Evidence *evidence, guint position);

/* propose.c: gives a role, and perhaps a doubt, to every column that is not settled. */
void mapping_propose(Mapping *mapping);

/* checks.c */
bool check_propose(const Mapping *mapping, guint position, const Evidence *evidence);
void checks_attach(const Mapping *mapping, const Evidence *evidence);

/* units.c */
void units_propose(Mapping *mapping, const Evidence *evidence);

/* measurements.c: gives columns of figures their configs and metrics. */
void measurements_propose(Mapping *mapping, const Evidence *evidence);

/* identity.c: makes sure that distinct rows are distinct cases. */
void identity_propose(Mapping *mapping, const Evidence *evidence);

/* explain.c */

/* Adds "tables" to an explanation. */
void mappings_explain(const GPtrArray *mappings, cJSON *explanation);

/* Fails with the whole proposal if any column is in doubt. */
bool mappings_check_certain(const GPtrArray *mappings, const Import *import, GError **error);

/* row.c */

#define UNNAMED_OP "benchmark"

/* What was made of the rows above, since a sweep repeats a few cells many times. */
typedef struct RowReader RowReader;
RowReader *row_reader_new(const Mapping *mapping);
void row_reader_free(RowReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowReader, row_reader_free)

/* What the row is of, with no figures; NULL, with a warning, if that cannot be read. */
Result *row_subject(RowReader *reader, guint row);
Run *row_run(RowReader *reader, guint row, GError **error);

/* derived.c */
void rows_remove_derived(Grid *grid, Import *import);

/* figures.c: adds a result to `results` for each measurement in the row. It may take `*subject`. */
bool figures_read(const Mapping *mapping, guint row, Result **subject, GPtrArray *results,
                  GError **error);

/* repeats.c: results that turn out to be of one case. */
typedef struct Repeats Repeats;
Repeats *repeats_new(Import *import, const GPtrArray *mappings);
void repeats_free(Repeats *repeats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repeats, repeats_free)
bool repeats_note(Repeats *repeats, const Mapping *mapping, guint row, const Run *run,
                  Result *result, GError **error);

/* Where sections have cases in common, their titles become a parameter. */
void repeats_tell_sections_apart(const Repeats *repeats);

#endif
