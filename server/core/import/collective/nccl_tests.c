/* The text that nccl-tests and rccl-tests print, with what launchers and NCCL mix into it. */
#include "nccl_tests.h"

#include "../log.h"

#include <math.h>
#include <string.h>

#define ROW_START                                                                                  \
    "\\d\\S*\\s+\\d\\S*\\s+(?:u?int(?:8|32|64)|half|float|double|bfloat16|f8\\w+|fp8\\w+)\\b"
#define ROW_REST                                                                                   \
    "(?:(?:sum|prod|min|max|avg|mulsum|none)\\s+-?\\d|(?:(?:-?\\d\\S*|N/A)(?:\\s+|$)){8})"

enum {
    HALF_WORDS = 4,
    PER_ITERATION_WORDS = 4, /* i_min, i_max, i_p99 and i_cv%, after each half */
};

struct Reader {
    Import *import;
    NcclTest test;
    GError *error;

    /* From the headings, where there are any. */
    bool has_headings;
    bool has_root_column;
    bool has_error_column;
    bool is_in_place_only;
    guint half_words;

    /* A row is written in three pieces, which debug output can push onto separate lines. */
    GPtrArray *row_words;
    size_t row_line_number;
};

static bool read_half(char **words, bool has_error_column, NcclHalf *half)
{
    half->check = NAN;
    half->check_is_deviation = has_error_column || strstr(words[3], "e-") != NULL;
    half->is_present =
        printed_read(words[0], &half->time_us) && half->time_us.value > 0 &&
        printed_read(words[1], &half->algorithm_gb_per_s) &&
        printed_read(words[2], &half->bus_gb_per_s) &&
        (g_ascii_strcasecmp(words[3], "N/A") == 0 || text_to_number(words[3], &half->check));
    return half->is_present;
}

/* Reads size, count, type, redop and root, and gives how many words they took; 0 if malformed. */
static guint read_row_start(const Reader *reader, char **words, guint count, NcclRow *row)
{
    if (!text_to_number(words[0], &row->size_bytes) ||
        !text_to_number(words[1], &row->element_count)) {
        return 0;
    }
    g_strlcpy(row->type, words[2], sizeof row->type);
    guint taken = 3;
    if (taken < count && g_ascii_isalpha(words[taken][0])) {
        nccl_row_set_redop(row, words[taken++]);
    }
    bool has_root =
        reader->has_headings ? reader->has_root_column : (count - taken) % reader->half_words == 1;
    if (has_root &&
        (taken == count || !text_to_integer(words[taken++], -1, G_MAXINT32, &row->root))) {
        return 0;
    }
    return taken;
}

static bool read_row(const Reader *reader, char **words, guint count, NcclRow *row)
{
    guint taken = read_row_start(reader, words, count, row);
    if (taken == 0) {
        return false;
    }
    Placement placement = reader->is_in_place_only ? IN_PLACE : OUT_OF_PLACE;
    for (; placement < PLACEMENT_COUNT && taken + HALF_WORDS <= count; placement++) {
        if (!read_half(words + taken, reader->has_error_column, &row->halves[placement])) {
            return false;
        }
        taken += reader->half_words;
    }
    if (placement < PLACEMENT_COUNT) {
        import_warn(reader->import, row->line_number, "the row is cut off before its %s figures",
                    placement == IN_PLACE ? "in-place" : "first");
        return true;
    }
    return taken >= count;
}

static void finish_row(Reader *reader)
{
    GPtrArray *words = reader->row_words;
    if (words->len == 0) {
        return;
    }
    NcclRow row = {.line_number = reader->row_line_number, .root = NCCL_NO_ROOT};
    if (read_row(reader, (char **)words->pdata, words->len, &row)) {
        g_array_append_val(reader->test.rows, row);
    } else {
        import_warn(
            reader->import, row.line_number,
            "skipped: expected size, count, type, perhaps redop and root, then time, algbw, "
            "busbw and the check, twice");
    }
    g_ptr_array_set_size(words, 0);
}

static void finish_test(Reader *reader)
{
    finish_row(reader);
    nccl_sweep_add(&reader->test, reader->import, &reader->error);
    nccl_test_clear(&reader->test);
    reader->test = nccl_test_new(reader->import->line_number);
}

/* Whichever of a test's opening lines comes first ends the test before. */
static void open_test(Reader *reader)
{
    if (reader->test.has_banner || reader->test.rows->len > 0 || reader->row_words->len > 0) {
        finish_test(reader);
    }
}

static void add_row_words(Reader *reader, const char *text)
{
    static Pattern timestamp = {.source = "^(\\d{4}-\\d\\d-\\d\\d|\\d\\d:\\d\\d:\\d\\d)$"};
    g_auto(GStrv) words = g_strsplit_set(text, " \t", -1);
    for (char **word = words; *word != NULL; word++) {
        bool may_be_timestamp = strlen(*word) >= 8 && strpbrk(*word, "-:") != NULL;
        if ((*word)[0] != '\0' && !(may_be_timestamp && pattern_test(&timestamp, *word))) {
            g_ptr_array_add(reader->row_words, g_strdup(*word));
        }
    }
}

static void read_row_line(Reader *reader, char **groups)
{
    finish_row(reader);
    reader->row_line_number = reader->import->line_number;
    add_row_words(reader, groups[1]);
}

static void read_row_piece(Reader *reader, char **groups)
{
    guint length = reader->row_words->len;
    if (length > 0 && length < 3 + 2 * reader->half_words) {
        add_row_words(reader, groups[0]);
    } else {
        import_warn(reader->import, reader->import->line_number,
                    "skipped: figures with no size before them");
    }
}

static void read_stray_row(Reader *reader, G_GNUC_UNUSED char **groups)
{
    finish_row(reader);
    import_warn(reader->import, reader->import->line_number,
                "skipped: it starts like a row, but size, count and a known type do not follow");
}

static void read_tool_version(Reader *reader, char **groups)
{
    open_test(reader);
    fields_set_text(&reader->test.header->env, "nccl_tests", groups[1]);
    nccl_test_set_version(&reader->test, g_ascii_strtod(groups[2], NULL));
}

static void read_library_version(Reader *reader, char **groups)
{
    g_autofree char *library = g_ascii_strdown(groups[1], -1);
    fields_set_text(&reader->test.header->env, library, groups[2]);
    text_replace(&reader->test.header->impl, library);
}

static void read_rccl_banner(Reader *reader, G_GNUC_UNUSED char **groups)
{
    text_replace(&reader->test.header->impl, "rccl");
}

static void read_test_name(Reader *reader, char **groups)
{
    open_test(reader);
    text_replace(&reader->test.op, op_canonical(groups[1]));
}

static void read_banner(Reader *reader, G_GNUC_UNUSED char **groups)
{
    open_test(reader);
    reader->test.has_banner = true;
}

static void read_rank(Reader *reader, char **groups)
{
    nccl_test_add_rank(&reader->test, groups[1], groups[2]);
}

static void read_placements(Reader *reader, char **groups)
{
    reader->is_in_place_only = groups[1][0] == '\0';
}

static void read_headings(Reader *reader, char **groups)
{
    finish_row(reader);
    reader->has_headings = true;
    reader->has_root_column = strcasestr(groups[0], "root") != NULL;
    reader->has_error_column = strcasestr(groups[0], "error") != NULL;
    reader->half_words = HALF_WORDS + (strcasestr(groups[0], "i_min") ? PER_ITERATION_WORDS : 0);
    reader->test.is_cpu_time = strcasestr(groups[0], "cputime") != NULL;
}

static void read_footer(Reader *reader, char **groups)
{
    reader->test.has_footer = true;
    reader->test.footer_says_failed = g_ascii_strcasecmp(groups[1], "OK") != 0;
}

static void note_failure(Reader *reader, const char *message)
{
    if (reader->test.failure == NULL) {
        g_autofree char *start = g_strndup(message, NAME_MAX_BYTES);
        reader->test.failure = text_printable(start);
    }
}

static void read_failure(Reader *reader, char **groups)
{
    note_failure(reader, groups[0]);
}

static LineRule line_rules[] = {
    {"version",
     {.source = "#\\s*nccl-tests version (\\S+)(?:.*library=(\\d+))?"},
     read_tool_version,
     false},
    {"starting",
     {.source = "Collective test starting:\\s*(\\w+?)(?:_perf\\w*)?\\s*$"},
     read_test_name,
     false},
    {"nthread", {.source = "#\\s*nThread\\s"}, read_banner, false},
    {"version",
     {.source = "\\b([NR]CCL) version\\s*:?\\s*(\\d+(?:\\.\\d+)+)"},
     read_library_version,
     false},
    {"rccl-tests", {.source = "rccl-tests"}, read_rccl_banner, false},
    {"rank",
     {.source =
          "#\\s*Rank\\s+\\d+\\s.*\\bon\\s+(\\S+)\\s+device\\s+\\d+\\s+\\[.*?\\]\\s*(.*?)\\s*$"},
     read_rank,
     false},
    {"in-place", {.source = "^[#\\s]*(out-of-place)?\\s*in-place\\s*$"}, read_placements, false},
    {"busbw", {.source = "size\\s+count\\s+type\\b.*busbw.*"}, read_headings, false},
    {"bounds", {.source = "Out of bounds values\\s*:\\s*\\d+\\s+(\\w+)"}, read_footer, false},
    {"test ", {.source = "Test (?:NCCL |CUDA |HIP )?(?:failure|timeout).*"}, read_failure, false},
    {"", {.source = "^\\s*(" ROW_START ".*)"}, read_row_line, false},
    {"",
     {.source = "^\\s*(?:(?:\\d[\\d.e+:-]*|N/A)\\s+){3,}(?:\\d[\\d.e+:-]*|N/A)\\s*$"},
     read_row_piece,
     false},
    {"", {.source = "^\\s*\\d[\\d,.]*\\s+\\d[\\d,.]*(\\s|$)"}, read_stray_row, false},
    {0},
};

/* Debug output can start in the middle of a row, and runs to the end of the line. */
static void remove_debug_output(const Reader *reader, GString *line)
{
    static Pattern debug = {.source = "(?<!\\S)" NCCL_DEBUG_START ".*"};
    static Pattern timestamp = {.source = "(\\[[\\d :.-]+\\]\\s*)$"};
    static Pattern figure = {.source = "^(?:-?\\d+(?:e[+-]\\d+)?|N/A)(?=[a-z])"};
    g_auto(GStrv) groups = line->len <= LINE_MAX_BYTES && strstr(line->str, " NCCL ") != NULL
                               ? pattern_groups(&debug, line->str)
                               : NULL;
    if (groups == NULL || strcasestr(groups[0], "CCL version") != NULL) {
        return;
    }
    g_string_truncate(line, line->len - strlen(groups[0]));
    g_autofree char *stamp = pattern_find(&timestamp, line->str);
    g_string_truncate(line, line->len - (stamp != NULL ? strlen(stamp) : 0));

    /* The host's name may be glued to the last word of a row's piece. */
    const GPtrArray *hosts = reader->test.header->nodes;
    for (guint i = 0; i < hosts->len; i++) {
        if (g_str_has_suffix(groups[1], hosts->pdata[i])) {
            g_string_append_len(line, groups[1],
                                (gssize)(strlen(groups[1]) - strlen(hosts->pdata[i])));
            return;
        }
    }
    g_auto(GStrv) glued = pattern_groups(&figure, groups[1]);
    if (glued != NULL && line->str[strspn(line->str, " \t")] != '\0') {
        g_string_append(line, glued[0]);
    }
}

/* Pasted rows come with no banner. A table of another kind has no redop, and fewer figures. */
static bool has_banner_or_row(const char *text)
{
    static const char *const types[] = {"float", "half",  "double", "int8",
                                        "int32", "int64", "f8",     "fp8"};
    static Pattern banner = {.source = "#\\s*nThread\\s+\\d+\\s+nGpus"};
    static Pattern row = {.source = "^\\s*" ROW_START "\\s+" ROW_REST};
    bool is_found = pattern_in_any_line(&banner, "nthread", text);
    for (size_t i = 0; !is_found && i < G_N_ELEMENTS(types); i++) {
        is_found = pattern_in_any_line(&row, types[i], text);
    }
    return is_found;
}

static bool parse_log(const char *text, Import *import, GError **error)
{
    g_autoptr(GPtrArray) row_words = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {.import = import,
                     .test = nccl_test_new(1),
                     .half_words = HALF_WORDS,
                     .row_words = row_words};
    g_auto(Lines) lines = lines_of(text);
    while (reader.error == NULL && lines_next(&lines)) {
        import->line_number = lines.number;
        remove_debug_output(&reader, lines.line);
        if (!log_read_line(line_rules, &reader, lines.line->str, import) &&
            reader.test.has_banner && log_tells_of_crash(lines.line->str)) {
            note_failure(&reader, lines.line->str);
        }
    }
    if (reader.error == NULL) {
        finish_test(&reader);
    }
    nccl_test_clear(&reader.test);
    if (reader.error != NULL) {
        g_propagate_error(error, reader.error);
        return false;
    }
    return true;
}

const Adapter nccl_tests_adapter = {
    .name = "nccl-tests",
    .detect = has_banner_or_row,
    .parse = parse_log,
    .detect_json = nccl_json_detect,
    .parse_json = nccl_json_parse,
};
