#include "gemmwatch/flat.h"

#include "gemmwatch/csv.h"
#include "gemmwatch/error.h"
#include "gemmwatch/roofline.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

enum {
    GROUP_COLUMNS_MAX = 2048
};

typedef enum {
    GROUP_PARAMS,
    GROUP_ENV,
    GROUP_TAGS,
} Group;

enum {
    GROUP_COUNT = 3
};

/* As in a selector. */
static const char *const group_prefixes[GROUP_COUNT] = {"param.", "env.", "tag."};

/* In the order of write_run and write_figures. The parameters stand between the two. */
static const char *const leading_columns[] = {
    "run",    "time", "suite",    "impl",   "device", "device_index", "node",    "nodes", "commit",
    "branch", "key",  "rerun_of", "origin", "credit", "dirty",        "partial", "op",    NULL};
static const char *const figure_columns[] = {
    "metric",    "config",     "label",  "check",  "reason",          "time_s",
    "value",     "unit",       "better", "tflops", "bus_bytes_per_s", "sample_count",
    "deviation", "impossible", "calls",  NULL};

/* What pandas reads as a missing value, quoted or not. */
static const char *const missing_words[] = {"",        "#N/A", "#N/A N/A", "#NA", "1.#IND",
                                            "1.#QNAN", "<NA>", "N/A",      "NA",  "NULL",
                                            "None",    "n/a",  "null",     NULL};

struct FlatTable {
    FlatFormat format;
    GPtrArray *names[GROUP_COUNT]; /* sorted, as Fields are */
    int64_t run_id;
    GString *run_cells; /* that run's, which all its rows start with */
};

/* Where the next cell of some fixed columns goes. */
typedef struct {
    FlatFormat format;
    const char *const *name;
    GString *out;
} Cells;

FlatTable *flat_new(FlatFormat format)
{
    FlatTable *table = g_new(FlatTable, 1);
    *table = (FlatTable){.format = format, .run_cells = g_string_new(NULL)};
    for (int group = 0; group < GROUP_COUNT; group++) {
        table->names[group] = g_ptr_array_new_with_free_func(g_free);
    }
    return table;
}

void flat_free(FlatTable *table)
{
    for (int group = 0; group < GROUP_COUNT; group++) {
        g_ptr_array_unref(table->names[group]);
    }
    g_string_free(table->run_cells, TRUE);
    g_free(table);
}

static const Fields *fields_of(Group group, const Run *run, const Result *result)
{
    const Fields *groups[GROUP_COUNT] = {&result->subject.params, &run->env, &result->tags};
    return groups[group];
}

static void add_names(GPtrArray *names, const Fields *fields)
{
    guint position = 0;
    for (size_t i = 0; i < fields->count; i++) {
        const char *name = fields->items[i]->name;
        while (position < names->len && strcmp(names->pdata[position], name) < 0) {
            position++;
        }
        if (position == names->len || !text_equal(names->pdata[position], name)) {
            g_ptr_array_insert(names, (int)position, g_strdup(name));
        }
    }
}

bool flat_add_columns(FlatTable *table, const Run *run, const Result *result, GError **error)
{
    for (Group group = 0; table->format == FLAT_CSV && (int)group < GROUP_COUNT; group++) {
        add_names(table->names[group], fields_of(group, run, result));
        if (table->names[group]->len > GROUP_COLUMNS_MAX) {
            return error_invalid(error,
                                 "these results would need over %d columns named %sNAME; select "
                                 "fewer, or ask for the format jsonl",
                                 GROUP_COLUMNS_MAX, group_prefixes[group]);
        }
    }
    return true;
}

/* A parameter goes by its bare name, unless another column could have that. */
static char *heading_of(Group group, const char *name)
{
    bool is_bare = group == GROUP_PARAMS && name[0] != '\0' &&
                   !g_strv_contains(leading_columns, name) &&
                   !g_strv_contains(figure_columns, name);
    for (int other = 0; is_bare && other < GROUP_COUNT; other++) {
        is_bare = !g_str_has_prefix(name, group_prefixes[other]);
    }
    return g_strconcat(is_bare ? "" : group_prefixes[group], name, NULL);
}

static void write_fixed_headings(const char *const *names, GString *out)
{
    for (; *names != NULL; names++) {
        csv_add_text(out, *names);
    }
}

void flat_write_header(const FlatTable *table, GString *out)
{
    if (table->format != FLAT_CSV) {
        return;
    }
    write_fixed_headings(leading_columns, out);
    for (Group group = 0; (int)group < GROUP_COUNT; group++) {
        for (guint i = 0; i < table->names[group]->len; i++) {
            g_autofree char *heading = heading_of(group, table->names[group]->pdata[i]);
            csv_add_text(out, heading);
        }
        if (group == GROUP_PARAMS) {
            write_fixed_headings(figure_columns, out);
        }
    }
    csv_end_line(out);
}

/* As a float, which for a whole number takes a point. */
static const char *float_text(double number, char buffer[NUMBER_TEXT_BYTES])
{
    if (strpbrk(text_from_number(number, buffer), ".e") == NULL) {
        g_strlcat(buffer, ".0", NUMBER_TEXT_BYTES);
    }
    return buffer;
}

static bool reads_as_number(const char *text, double *number)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && end[strspn(end, " \t")] == '\0' && strpbrk(text, "xX") == NULL;
}

/* A reader that guesses types would make 12.1 of the version 12.10, and infinity of a commit
 * 12e4567. */
static bool would_be_altered(const char *text)
{
    double number = 0;
    char buffer[NUMBER_TEXT_BYTES];
    if (!reads_as_number(text, &number)) {
        return g_strv_contains(missing_words, text);
    }
    return !isfinite(number) || strchr(text, 'e') != NULL ||
           (!text_equal(text, text_from_number(number, buffer)) &&
            !text_equal(text, float_text(number, buffer)));
}

/* The text "8" and the number 8 make different cases. */
static bool would_change_case(const char *text)
{
    double number = 0;
    return reads_as_number(text, &number) || g_ascii_strcasecmp(text, "true") == 0 ||
           g_ascii_strcasecmp(text, "false") == 0;
}

static void add_csv_text(GString *out, const char *text, bool is_param)
{
    csv_add_cell(out, text,
                 text != NULL && (csv_needs_guard(text) || would_be_altered(text) ||
                                  (is_param && would_change_case(text))));
}

/* `json` is a number or a truth value, which both formats write alike; or NULL. */
static void put_raw(Cells *cells, const char *json)
{
    if (cells->format == FLAT_CSV) {
        csv_add_cell(cells->out, json, false);
    } else {
        json_put_raw(cells->out, *cells->name, json != NULL ? json : "null");
    }
    cells->name++;
}

static void put_text(Cells *cells, const char *text)
{
    if (text == NULL) {
        put_raw(cells, NULL);
        return;
    }
    if (cells->format == FLAT_CSV) {
        add_csv_text(cells->out, text, false);
    } else {
        json_put_text(cells->out, *cells->name, text);
    }
    cells->name++;
}

static void put_integer(Cells *cells, int64_t integer)
{
    char buffer[NUMBER_TEXT_BYTES];
    put_raw(cells, integer >= 0 ? text_from_number((double)integer, buffer) : NULL);
}

static void put_float(Cells *cells, double number)
{
    char buffer[NUMBER_TEXT_BYTES];
    put_raw(cells, isfinite(number) ? float_text(number, buffer) : NULL);
}

/* Always with microseconds, since pandas takes a column's format from its first cell. */
static char *time_text(int64_t time_us)
{
    g_autofree char *shortest = text_from_time(time_us);
    GString *text = g_string_new(shortest);
    if (strchr(shortest, '.') == NULL) {
        g_string_insert(text, (gssize)text->len - 1, ".000000");
    }
    return g_string_free(text, FALSE);
}

static void write_run(Cells *cells, const Run *run)
{
    g_autofree char *time = time_text(run->time_us);
    g_autofree char *nodes = run->nodes->len > 0 ? text_list_join(run->nodes, ",") : NULL;
    put_integer(cells, run->id);
    put_text(cells, time);
    put_text(cells, run->suite);
    put_text(cells, run->impl);
    put_text(cells, run->device);
    put_integer(cells, run->device_index);
    put_text(cells, run->node);
    put_text(cells, nodes);
    put_text(cells, run->commit);
    put_text(cells, run->branch);
    put_text(cells, run->key);
    put_text(cells, run->rerun_of);
    put_text(cells, origin_names[run->origin]);
    put_text(cells, run->credit);
    put_raw(cells, run->dirty ? "true" : "false");
    put_raw(cells, run->partial ? "true" : "false");
}

static void write_figures(Cells *cells, const Result *result, const Device *profile)
{
    double value = result_usable_value(result);
    double time_s = result_is_time(result) ? value : NAN;
    g_autofree char *impossible = result_why_impossible(profile, result);
    put_text(cells, result->subject.metric);
    put_text(cells, result->config);
    put_text(cells, result->label);
    put_text(cells, check_names[result->check]);
    put_text(cells, result->reason);
    put_float(cells, time_s);
    put_float(cells, value);
    put_text(cells, result->unit);
    put_text(cells, result->higher_is_better ? "higher" : "lower");
    put_float(cells, case_flop(&result->subject) / time_s / 1e12);
    put_float(cells, case_bus_bytes(&result->subject) / time_s);
    put_integer(cells, result_measured_count(result));
    put_float(cells,
              !isnan(value) && result_measured_count(result) > 1 ? result_deviation(result) : NAN);
    put_text(cells, impossible);
    put_float(cells, result->calls);
}

static void write_members(Group group, const Fields *fields, GString *out)
{
    for (size_t i = 0; i < fields->count; i++) {
        const Field *field = fields->items[i];
        g_autofree char *heading = heading_of(group, field->name);
        g_string_append_c(out, ',');
        json_append_quoted(out, heading);
        g_string_append_c(out, ':');
        if (field->kind == FIELD_TEXT) {
            json_append_quoted(out, field->text);
        } else {
            g_string_append(out, field->text);
        }
    }
}

/* A case leaves out a batch of 1, but an empty cell would drop its row from a grouping. */
static const char *default_of(const Case *subject, const char *name)
{
    return case_has_family(subject) && case_knows_param(subject, name)
               ? case_param_or_default(subject, name)
               : NULL;
}

/* False if a field has no column. */
static bool write_group(const FlatTable *table, Group group, const Run *run, const Result *result,
                        GString *out)
{
    const Fields *fields = fields_of(group, run, result);
    if (table->format != FLAT_CSV) {
        write_members(group, fields, out);
        return true;
    }
    size_t position = 0;
    for (guint i = 0; i < table->names[group]->len; i++) {
        const char *name = table->names[group]->pdata[i];
        if (position == fields->count || !text_equal(fields->items[position]->name, name)) {
            csv_add_text(out, group == GROUP_PARAMS ? default_of(&result->subject, name) : NULL);
            continue;
        }
        const Field *field = fields->items[position++];
        if (field->kind == FIELD_TEXT) {
            add_csv_text(out, field->text, group == GROUP_PARAMS);
        } else {
            csv_add_cell(out, field->text, false);
        }
    }
    return position == fields->count;
}

bool flat_write_row(FlatTable *table, const Run *run, const Result *result, const Device *profile,
                    GString *out, GError **error)
{
    if (table->run_id != run->id) {
        table->run_id = run->id;
        g_string_assign(table->run_cells, table->format == FLAT_CSV ? "" : "{");
        write_run(&(Cells){table->format, leading_columns, table->run_cells}, run);
    }
    size_t start = out->len;
    g_string_append_len(out, table->run_cells->str, (gssize)table->run_cells->len);
    put_text(&(Cells){table->format, (const char *[]){"op"}, out}, result->subject.op);
    bool fits = write_group(table, GROUP_PARAMS, run, result, out);
    write_figures(&(Cells){table->format, figure_columns, out}, result, profile);
    if (!fits || !write_group(table, GROUP_ENV, run, result, out) ||
        !write_group(table, GROUP_TAGS, run, result, out)) {
        g_string_truncate(out, start);
        return error_fail(error, ERROR_UNAVAILABLE,
                          "a run with new columns was stored after the header was sent; try again");
    }
    if (table->format == FLAT_CSV) {
        csv_end_line(out);
    } else {
        g_string_append(out, "}\n");
    }
    return true;
}

void flat_write_break(GString *out, bool is_in_quotes, const char *reason)
{
    g_autofree char *words = g_strdelimit(text_printable(reason), "\"", '\'');
    g_string_append_printf(out, "%sINCOMPLETE: %s\n", is_in_quotes ? "" : "\"", words);
}
