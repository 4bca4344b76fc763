/* torch.utils.benchmark: the tables of Compare, and printed Measurements. */
#include "gemmwatch/units.h"
#include "script_log.h"

#include <string.h>

#define THREADS "^( *)(\\d+) threads: *-"
#define COUNTS "^\\s*\\d+ measurements?, \\d+ runs.*, (\\d+) threads?\\s*$"
#define TIME_UNIT "(ns|us|ms|s)"
#define TIME_LINE "(?:Median: *)?[\\d.]+ [num]?s\\n"
#define LINES_UNTIL(stop) "((?:(?!(?<=\\n)(?:" stop ")).*+\\n)*+)"

struct Reader {
    Import *import;
    Run *header;             /* its impl is the env of the rows being read */
    GHashTable *occurrences; /* by impl, case and config */
    char *title;             /* waiting for its table's headings */
    Case table;              /* its op is NULL outside a table */
    GStrv columns;           /* descriptions, from index 1 */
    size_t indent;           /* of the table as a whole */
    GPtrArray *unitless;     /* Result *, borrowed: the table's, whose unit comes last */
    GString *measurement;    /* the lines of one so far; empty outside one */
    size_t first_line_number;
    GError *error;
};

/* PyTorch's gather and scatter are not the collectives of those names. */
static Case labelled_case(const char *label)
{
    label = label != NULL && label[0] != '\0' ? label : "benchmark";
    g_autofree char *op = g_strconcat(op_canonical(label) != label ? "torch_" : "", label, NULL);
    return case_new(op);
}

/* Scripts print one label for different inputs, so what is labelled alike is not pooled. */
static Result *add_result(Reader *reader, const Case *subject, const char *description)
{
    Import *import = reader->import;
    Result *result = import_add_result(import_run_like(import, reader->header), case_copy(subject));
    /* Some scripts put the sizes across, and those must not compete. */
    static Pattern sizes = {
        .source = "\\b(?:[bmnkhdl]|\\w*(?:size|len|batch|shape|dim))\\s*=\\s*\\W?\\d|^[\\d\\Wx]+$"};
    if (pattern_test(&sizes, description)) {
        fields_set_text(&result->subject.params, "description", description);
    } else {
        result->config = description[0] != '\0' ? g_strdup(description) : NULL;
    }
    g_autofree char *part = g_strjoin("\n", description, reader->header->impl, NULL);
    int count = script_log_count(reader->occurrences, subject, part);
    if (count > 1) {
        fields_set_number(&result->subject.params, "occurrence", count);
        text_list_add_once(import->warnings, "some timings are labelled alike, so the parameter "
                                             "occurrence numbers them; give each its own label");
    }
    return result;
}

static void end_table(Reader *reader, const char *stated_unit)
{
    Import *import = reader->import;
    const char *name = stated_unit != NULL ? stated_unit : import->options->unit;
    const Unit *unit = name != NULL ? unit_find(name) : NULL;
    for (guint i = 0; i < reader->unitless->len && reader->error == NULL; i++) {
        if (unit == NULL || unit->kind != UNIT_TIME) {
            g_autofree char *option = import_option(import->options, "unit", "us");
            error_set(&reader->error, ERROR_INVALID_INPUT,
                      "the table at line %zu lacks its closing line, \"Times are in ...\"; "
                      "add it, or give the unit of time, as in %s",
                      reader->first_line_number, option);
        } else {
            double *time = result_samples(reader->unitless->pdata[i]);
            *time = unit_to_seconds(unit, *time, NAN);
            import->has_used_unit = import->has_used_unit || stated_unit == NULL;
        }
    }
    g_ptr_array_set_size(reader->unitless, 0);
    case_clear(&reader->table);
    text_replace(&reader->header->impl, NULL);
}

static void read_unit(Reader *reader, char **groups)
{
    end_table(reader, groups[1]);
}

static void read_title(Reader *reader, char **groups)
{
    text_replace(&reader->title, g_strstrip(groups[1]));
}

static GStrv split_cells(const char *line)
{
    static Pattern bar = {.source = "(?<!\\S)\\|(?!\\S)"};
    return g_regex_split_full(pattern_regex(&bar), line, -1, 0, 0, FIELDS_MAX, NULL);
}

static void read_headings(Reader *reader, char **groups)
{
    end_table(reader, NULL);
    reader->table = labelled_case(reader->title);
    reader->first_line_number = reader->import->line_number;
    text_replace(&reader->title, NULL);
    g_strfreev(reader->columns);
    reader->columns = split_cells(groups[0]);
}

static void read_threads(Reader *reader, char **groups)
{
    reader->indent = strlen(groups[1]);
    if (reader->table.op != NULL) {
        fields_set_typed(&reader->table.params, "threads", groups[2]);
    }
}

/* An env stands two columns in, before the first of its rows. Sub-labels stand further in. */
static void read_row_name(Reader *reader, char *name)
{
    static Pattern with_env = {.source = "^ *\\((.+?)\\)  +(\\S.*)"};
    bool may_have_env = strspn(name, " ") <= reader->indent + 2;
    g_auto(GStrv) parts = may_have_env ? pattern_groups(&with_env, name) : NULL;
    if (parts != NULL) {
        text_replace(&reader->header->impl, parts[1]);
    }
    fields_set_text(&reader->table.params, "sub_label",
                    g_strstrip(parts != NULL ? parts[2] : name));
}

/* Scripts pass other figures through Compare as if they were times. */
static void read_cell(Reader *reader, const char *description, const char *cell)
{
    static Pattern no_time = {.source = "speed.?up|slow.?down|\\bratio\\b|\\(%\\)|flop/?s\\b|"
                                        "[(\\[][kmgt]i?b(?:/s)?[)\\]]"};
    static Pattern figure = {.source = "^([\\d.]+)\\s*(?:\\((?:!|\\+-)[ \\d.%]*\\))?$"};
    Import *import = reader->import;
    g_autofree char *number = pattern_find(&figure, cell);
    double time = NAN;
    if (pattern_test(&no_time, description) || number == NULL || !text_to_number(number, &time)) {
        g_autofree char *excerpt = text_excerpt(description);
        import_warn(import, import->line_number, "skipped: what is under \"%s\" is no time",
                    excerpt);
    } else if (import_is_time(import, description, time)) {
        Result *result = add_result(reader, &reader->table, description);
        result_add_sample(result, time);
        g_ptr_array_add(reader->unitless, result);
    }
}

/* A sub-label may have bars of its own, so the figures are counted from the right. */
static void read_row(Reader *reader, char **groups)
{
    g_auto(GStrv) cells = split_cells(groups[0]);
    guint count = g_strv_length(cells);
    if (reader->table.op == NULL || count < g_strv_length(reader->columns)) {
        import_warn(reader->import, reader->import->line_number,
                    "skipped: it does not fit the headings of a table above it");
        return;
    }
    guint first = count - g_strv_length(reader->columns) + 1;
    char *first_figure = g_steal_pointer(&cells[first]);
    g_autofree char *name = g_strjoinv("|", cells);
    cells[first] = first_figure;
    read_row_name(reader, name);
    for (guint i = first; i < count; i++) {
        if (g_strstrip(cells[i])[0] != '\0') {
            read_cell(reader, g_strstrip(reader->columns[i - first + 1]), cells[i]);
        }
    }
}

static void drop_measurement(Reader *reader)
{
    if (reader->measurement->len > 0) {
        import_warn(reader->import, reader->first_line_number,
                    "skipped: this Measurement does not end in its time and counts");
    }
    g_string_truncate(reader->measurement, 0);
}

static void read_measurement_start(Reader *reader, G_GNUC_UNUSED char **groups)
{
    end_table(reader, NULL);
    drop_measurement(reader);
    g_string_assign(reader->measurement, "\n");
    reader->first_line_number = reader->import->line_number;
}

static char *on_one_line(char *text)
{
    g_autoptr(GPtrArray) words = words_of(g_strdelimit(text, "\n", ' '));
    return text_list_join(words, " ");
}

/* A title, or a statement of several lines; a description; the setup; the time. */
static void read_measurement_end(Reader *reader, char **groups)
{
    static Pattern layout = {
        .source = "^\\s*+(?>stmt:" LINES_UNTIL("\\n") "|(.*)\\n)" LINES_UNTIL(
            "setup:|" TIME_LINE) "(?:setup:" LINES_UNTIL(TIME_LINE) ")?(?:Median: "
                                                                    "*)?([\\d.]+) " TIME_UNIT};
    g_auto(GStrv) parts = pattern_groups(&layout, reader->measurement->str);
    g_string_truncate(reader->measurement, 0);
    if (parts == NULL) {
        import_warn(reader->import, reader->import->line_number,
                    "skipped: a Measurement needs its \"<... Measurement object at ...>\" line, "
                    "its title and its time");
        return;
    }
    g_autofree char *title = on_one_line(parts[parts[1][0] != '\0' ? 1 : 2]);
    g_autofree char *description = on_one_line(parts[3]);
    g_autofree char *setup = on_one_line(parts[4]);
    g_auto(Case) subject = labelled_case(title);
    fields_set_typed(&subject.params, "threads", groups[1]);
    if (setup[0] != '\0') {
        fields_set_text(&subject.params, "setup", setup);
    }
    double time = g_ascii_strtod(parts[5], NULL);
    if (import_is_time(reader->import, title, time)) {
        import_add_quantity(reader->import, add_result(reader, &subject, description), time,
                            parts[6], NULL);
    }
}

static LineRule measurement_rules[] = {
    {"measurement", {.source = "Measurement object at 0x"}, read_measurement_start, false},
    {"measurement", {.source = COUNTS}, read_measurement_end, false},
    {0},
};

static LineRule table_rules[] = {
    {"[", {.source = "^\\s*\\[-* (.*) -*\\]\\s*$"}, read_title, false},
    {"threads:", {.source = THREADS}, read_threads, false},
    {"times are in", {.source = "Times are in \\w+ \\(" TIME_UNIT "\\)"}, read_unit, false},
    {"|", {.source = "^\\s*\\|(?!\\S).*"}, read_headings, false},
    {"|", {.source = "^.*\\s\\|\\s.*"}, read_row, false},
    {0},
};

static void read_line(Reader *reader, char *line)
{
    if (log_read_line(measurement_rules, reader, line, reader->import)) {
        return;
    }
    if (reader->measurement->len == 0) {
        log_read_line(table_rules, reader, line, reader->import);
    } else if (reader->measurement->len + strlen(line) < LINE_MAX_BYTES) {
        g_string_append_printf(reader->measurement, "%s\n", g_strstrip(line));
    } else {
        drop_measurement(reader);
    }
}

static bool has_threads(const char *text)
{
    static Pattern threads = {.source = THREADS};
    static Pattern counts = {.source = COUNTS};
    return pattern_in_any_line(&threads, " threads: -", text) ||
           pattern_in_any_line(&counts, " runs , ", text) ||
           pattern_in_any_line(&counts, " runs per measurement", text);
}

static bool parse_log(const char *text, Import *import, GError **error)
{
    g_autoptr(Run) header = run_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) unitless = g_ptr_array_new();
    g_autoptr(GString) measurement = g_string_new(NULL);
    Reader reader = {.import = import,
                     .header = header,
                     .occurrences = seen,
                     .unitless = unitless,
                     .measurement = measurement};
    g_auto(Lines) lines = lines_of(text);
    while (!import_is_full(import) && lines_next(&lines)) {
        import->line_number = lines.number;
        read_line(&reader, lines.line->str);
    }
    end_table(&reader, NULL);
    drop_measurement(&reader);
    script_log_add_crash(text, import_run_like(import, header), "benchmark");
    g_free(reader.title);
    g_strfreev(reader.columns);
    if (reader.error != NULL) {
        g_propagate_error(error, reader.error);
        return false;
    }
    return script_log_check_read(import, error);
}

const Adapter torch_benchmark_adapter = {
    .name = "torch-benchmark",
    .detect = has_threads,
    .parse = parse_log,
};
