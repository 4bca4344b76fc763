/* The OSU micro-benchmarks: a title, headings, and a row for each message size. */
#include "../log.h"
#include "launch.h"

#include <string.h>

#define TITLE "#\\s*OSU\\s+(\\S+)\\s+(.*?)\\s*Test(?:\\s+v(\\S+))?\\s*$"

struct Reader {
    Import *import;
    Launches *launches;
    Launch launch;
    Run *header;
    Case test;                  /* its op is NULL until there is a title */
    guint column_count;         /* 0 until there are headings */
    guint communication_column; /* a non-blocking test's time without computing; else 0 */
    bool has_new_datatype;      /* which version 7 names above or below the headings */
    bool has_size_column;
    bool is_bandwidth;
    bool has_rows;
    bool has_failed;
};

/* "All-to-All Personalized Exchange Latency" is alltoall, and "Bandwidth" is osu_bandwidth. */
static char *op_of_title(const char *title)
{
    static Pattern filler = {.source = "\\s*Personalized Exchange|(?<=\\S)\\s+Latency$"};
    static Pattern gap = {.source = "\\W+"};
    g_autofree char *name = pattern_replace(&filler, title, "");
    g_autofree char *joined = pattern_replace(&gap, name, "_");
    g_autofree char *lower = g_ascii_strdown(joined, -1);
    const char *known = op_canonical(lower);
    return known != lower ? g_strdup(known) : g_strconcat("osu_", lower, NULL);
}

static void read_crash(Reader *reader, const char *message)
{
    if (reader->test.op != NULL && !reader->has_failed) {
        Run *run = import_run_like(reader->import, reader->header);
        import_set_check(import_add_result(run, case_copy(&reader->test)), CHECK_FAILED, message);
    }
    reader->has_failed = true;
}

static void finish_test(Reader *reader)
{
    if (!reader->has_rows) {
        read_crash(reader, "the test ends before its first row");
    }
    case_clear(&reader->test);
    run_unref(reader->header);
}

/* OSU prints no rank count, so only the command line can give it. */
static void start_launch(Reader *reader)
{
    reader->launch = launches_start(reader->launches, reader->import->line_number);
    double ranks = reader->launch.process_count;
    ranks = ranks > 0 ? ranks : collective_ranks_setting(reader->import);
    fields_remove(&reader->test.params, "ranks");
    if (!isnan(ranks)) {
        fields_set_number(&reader->test.params, "ranks", ranks);
    }
}

static void read_setup(Reader *reader, char **groups)
{
    launches_set_up(reader->launches, groups[1]);
}

/* A shell repeats the command that crashed. */
static void read_command(Reader *reader, char **groups)
{
    if (log_tells_of_crash(groups[0])) {
        read_crash(reader, groups[0]);
    } else {
        launches_announce(reader->launches, groups);
    }
}

static void read_title(Reader *reader, char **groups)
{
    g_autofree char *op = op_of_title(groups[2]);
    g_autofree char *library = g_ascii_strdown(groups[1], -1);
    finish_test(reader);
    *reader = (Reader){.import = reader->import,
                       .launches = reader->launches,
                       .header = import_header(library),
                       .test = case_new(op)};
    start_launch(reader);
    if (groups[3][0] != '\0') {
        fields_set_text(&reader->header->env, "osu", groups[3]);
    }
}

static void read_datatype(Reader *reader, char **groups)
{
    fields_set_text(&reader->test.params, "dtype", groups[1]);
    reader->has_new_datatype = true;
}

static void read_window(Reader *reader, char **groups)
{
    fields_set_typed(&reader->test.params, "pairs", groups[1]);
    fields_set_typed(&reader->test.params, "window", groups[2]);
}

static void read_buffers(Reader *reader, char **groups)
{
    g_autofree char *places = g_strconcat(groups[1], groups[2], NULL);
    fields_set_text(&reader->test.params, "buffers", places);
}

/* A heading may have a space in it, or only one space before it, so they are counted by name. */
static void read_headings(Reader *reader, char **groups)
{
    static Pattern heading = {.source =
                                  "Size|Iterations|Validation|Messages/s|MB/s|\\((?:us|%)\\)"};
    g_auto(GStrv) between = g_regex_split(pattern_regex(&heading), groups[0], 0);

    /* Headings that come again start a sweep whose title was not pasted. */
    if (reader->column_count > 0 && !reader->has_new_datatype) {
        start_launch(reader);
    }
    reader->column_count = g_strv_length(between) - 1;
    reader->communication_column = 0;
    for (guint i = 0; i < reader->column_count; i++) {
        if (strcasestr(between[i], "Pure Comm") != NULL) {
            reader->communication_column = i;
        }
    }
    reader->has_size_column = groups[1][0] != '\0';
    reader->is_bandwidth = strcasestr(groups[0], "MB/s") != NULL;
}

/* OSU's size is one rank's share in these, where `bytes` is the whole buffer. */
static void set_size(Case *subject, double size_bytes, Import *import)
{
    static const char *const per_rank[] = {"all_gather", "alltoall", "gather", "scatter", NULL};
    double shares =
        g_strv_contains(per_rank, subject->op) ? fields_number(&subject->params, "ranks") : 1;
    if (isnan(shares)) {
        fields_set_number(&subject->params, "bytes_per_rank", size_bytes);
        g_autofree char *option = import_option(import->options, "ranks", "N");
        text_list_add_once(import->warnings,
                           "OSU gives the size of %s per rank; give %s to make it the "
                           "whole buffer's, which pairs with other tools' results",
                           subject->op, option);
    } else {
        fields_set_number(&subject->params, "bytes", size_bytes * shares);
    }
}

static void add_figure(Reader *reader, const char *row, double size_bytes, double figure,
                       const char *metric)
{
    Run *run = import_run_like(reader->import, reader->header);
    Result *result = import_add_result(run, case_copy(&reader->test));
    name_replace(&result->subject.metric, metric);
    if (reader->has_size_column) {
        set_size(&result->subject, size_bytes, reader->import);
    }
    import_add_quantity(reader->import, result, figure, reader->is_bandwidth ? "MB/s" : "us", NULL);
    launches_add_result(reader->launches, &reader->launch, run, result);
    reader->has_rows = true;
    if (strcasestr(row, "Fail") != NULL) {
        result_set_check(result, CHECK_FAILED, "OSU's validation found a wrong answer");
        reader->has_failed = true;
    } else if (strcasestr(row, "Pass") != NULL) {
        result_set_check(result, CHECK_PASSED, NULL);
    }
}

static void read_row(Reader *reader, char **groups)
{
    reader->has_new_datatype = false;
    Import *import = reader->import;
    if (reader->column_count == 0 || reader->test.op == NULL) {
        if (reader->test.op != NULL) {
            import_warn(import, import->line_number, "skipped: no headings come before it");
        }
        return;
    }
    g_autoptr(GPtrArray) words = words_of(groups[0]);
    double size_bytes = 0;
    double figure = 0;
    if (words->len < reader->column_count || words->len <= (guint)reader->has_size_column ||
        !text_to_number(words->pdata[0], &size_bytes) ||
        (reader->has_size_column && size_bytes != floor(size_bytes)) ||
        !text_to_number(words->pdata[reader->has_size_column], &figure) || figure <= 0) {
        import_warn(import, import->line_number,
                    "skipped: expected the %u columns of the headings, with a figure above zero",
                    reader->column_count);
        return;
    }
    add_figure(reader, groups[0], size_bytes, figure, METRIC_TIME);
    if (reader->communication_column > 0 &&
        text_to_number(words->pdata[reader->communication_column], &figure) && figure > 0) {
        add_figure(reader, groups[0], size_bytes, figure, "communication_time");
    }
}

static void read_validation_error(Reader *reader, char **groups)
{
    read_crash(reader, groups[0]);
}

static LineRule line_rules[] = {
    {"osu", {.source = TITLE}, read_title, false},
    {"export ", {.source = SETUP_LINE}, read_setup, false},
    {"module ", {.source = SETUP_LINE}, read_setup, false},
    {"osu_", {.source = COMMAND_LINE("osu_\\w+")}, read_command, false},
    {"pairs", {.source = "pairs: (\\d+) \\] \\[ window size: (\\d+)"}, read_window, false},
    {"overall(us)", {.source = "^[#\\s]*(Size\\b)?\\s*Overall.*"}, read_headings, false},
    {"datatype", {.source = "#\\s*Datatype:\\s*(\\w+)"}, read_datatype, false},
    {"buffer on",
     {.source = "Send Buffer on \\w+ \\((\\w+)\\).* on \\w+ \\((\\w+)\\)"},
     read_buffers,
     false},
    {"#", {.source = "^\\s*#\\s*(Size\\b)?.*(?:\\(us\\)|MB/s).*"}, read_headings, false},
    {"validation error", {.source = "DATA VALIDATION ERROR.*"}, read_validation_error, false},
    {"", {.source = "^\\s*[\\d.]+(?:\\s+(?:[\\d.]|-?nan|-?inf).*|\\s*)$"}, read_row, false},
    {0},
};

static bool has_title(const char *text)
{
    static Pattern title = {.source = TITLE};
    return pattern_in_any_line(&title, "osu ", text);
}

static bool parse_log(const char *text, Import *import, GError **error)
{
    g_auto(Launches) launches = {0};
    Reader reader = {
        .import = import, .launches = &launches, .header = run_new(), .test = case_new(NULL)};
    log_read(line_rules, read_crash, &reader, text, import);
    bool has_test = reader.test.op != NULL;
    finish_test(&reader);
    if (!has_test) {
        return error_invalid(error, "no line has a title like \"# OSU MPI Allreduce Latency "
                                    "Test\", which names the operation");
    }
    return launches_check_layout(&launches, text, error) &&
           launches_tell_apart(&launches, import, error);
}

const Adapter osu_adapter = {
    .name = "osu",
    .detect = has_title,
    .parse = parse_log,
};
