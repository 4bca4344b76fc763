/* The text that nccl-tests and rccl-tests print, with what launchers and NCCL mix into it. */
#include "nccl_tests.h"

#include "../choices.h"
#include "../log.h"

#include <math.h>
#include <string.h>

#define ROW_START                                                                                  \
    "\\d\\S*\\s+\\d\\S*\\s+(?:u?int(?:8|32|64)|int|char|half|float|double|bfloat16|f8\\w+|fp8\\w+" \
    ")\\b"
#define ROW_REST                                                                                   \
    "(?:(?:sum|prod|min|max|avg|mulsum|none)\\s+-?\\d|(?:(?:-?\\d\\S*|N/A)(?:\\s+|$)){8})"
#define PROGRAM "(?:\\S*/)?(\\w+?)(?:_perf\\w*)?\\s*$"
#define FAILURE                                                                                    \
    "(?:^\\s*([\\w.-]+): )?((?:Test (?:NCCL |CUDA |HIP )?|^NCCL |^CUDA )(?:failure|timeout \\S+) " \
    "\\S+:\\d.*)"

enum {
    HALF_WORDS = 4,
    ALGORITHM_WORDS = 3, /* algo, proto and nchannels, with which rccl-tests -M ends a row */
};

struct Reader {
    Import *import;
    Launches launches;
    NcclTest test;
    bool is_listing_ranks;
    GError *error;

    /* From the headings, where there are any. */
    bool has_headings;
    bool has_redop_column;
    bool has_root_column;
    bool has_error_column;
    bool is_in_place_only;
    bool is_out_of_place_only;
    guint half_words;  /* more than four with per-iteration figures */
    guint extra_words; /* after the last half */

    /* A row is written in three pieces, which debug output can push onto separate lines. */
    GPtrArray *row_words;
    size_t row_line_number;
};

static bool read_half(char **words, bool has_error_column, NcclHalf *half)
{
    half->check = NAN;

    /* Old rccl-tests put an asterisk on a deviation that is too large, which then is no pass. */
    g_autofree char *check = g_strndup(words[3], strcspn(words[3], "*"));
    half->check_is_deviation =
        (has_error_column || strstr(check, "e-") != NULL) && strchr(words[3], '*') == NULL;
    half->is_present =
        printed_read(words[0], &half->time_us) && half->time_us.value > 0 &&
        printed_read(words[1], &half->algorithm_gb_per_s) &&
        printed_read(words[2], &half->bus_gb_per_s) &&
        (g_ascii_strcasecmp(check, "N/A") == 0 || text_to_number(check, &half->check));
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
    row->has_blank_redop = reader->has_headings && reader->has_redop_column && taken == 3;
    bool has_root =
        reader->has_headings ? reader->has_root_column : (count - taken) % reader->half_words == 1;
    if (has_root &&
        (taken == count || !text_to_integer(words[taken++], -1, G_MAXINT32, &row->root))) {
        return 0;
    }
    return taken;
}

/* Takes the algorithm out of the row. It is known by its words, since a paste may lack headings. */
static void read_algorithm(GPtrArray *words, NcclRow *row)
{
    static Pattern protocol = {.source = "^(?:LL\\d*|SIMPLE|N/A)$"};
    char **word = (char **)words->pdata;
    for (guint i = 3 + HALF_WORDS; i + ALGORITHM_WORDS <= words->len; i++) {
        if (g_ascii_isalpha(word[i][0]) && pattern_test(&protocol, word[i + 1]) &&
            (word[i + 1][0] != 'N' || i + ALGORITHM_WORDS == words->len)) {
            if (!g_str_equal(word[i], "N/A")) {
                g_snprintf(row->algorithm, sizeof row->algorithm, "%s/%s/%s", word[i], word[i + 1],
                           word[i + 2]);
            }
            g_ptr_array_remove_range(words, i, ALGORITHM_WORDS);
            return;
        }
    }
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
    if (placement < (reader->is_out_of_place_only ? IN_PLACE : PLACEMENT_COUNT)) {
        import_warn(reader->import, row->line_number, "the row is cut off before its %s figures",
                    placement == IN_PLACE ? "in-place" : "first");
        return true;
    }
    return taken + reader->extra_words >= count;
}

static void finish_row(Reader *reader)
{
    GPtrArray *words = reader->row_words;
    if (words->len == 0) {
        return;
    }
    NcclRow row = {.line_number = reader->row_line_number, .root = NCCL_NO_ROOT};
    read_algorithm(words, &row);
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
    if (reader->test.launch.line_number > 0 && reader->error == NULL) {
        nccl_test_settle_unit(&reader->test);
        nccl_sweep_add(&reader->test, &reader->launches, reader->import, &reader->error);
    }
    nccl_test_clear(&reader->test);
    reader->test = nccl_test_new();
}

static void start_test(Reader *reader)
{
    if (reader->test.launch.line_number == 0) {
        reader->test.launch = launches_start(&reader->launches, reader->import->line_number);
    }
}

static bool has_rows(const Reader *reader)
{
    return reader->test.rows->len > 0 || reader->row_words->len > 0;
}

/*
 * Whichever of a test's opening lines comes first ends the test before. In a build without MPI,
 * though, every process prints them before any lists its ranks.
 */
static void open_test(Reader *reader)
{
    const NcclTest *test = &reader->test;
    bool is_launched_anew = test->has_banner && reader->launches.announced.command_number > 0;
    if (is_launched_anew || test->rank_line_count > 0 || test->failure != NULL ||
        has_rows(reader)) {
        finish_test(reader);
    }
    start_test(reader);
}

/* In a paste without opening lines, any line that belongs above the rows ends the test before. */
static void end_pasted_test(Reader *reader)
{
    if (reader->test.has_footer || (has_rows(reader) && !reader->test.has_banner)) {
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
    if (reader->test.has_footer) {
        finish_test(reader);
    }
    start_test(reader);
    reader->is_listing_ranks = false;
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
    end_pasted_test(reader);
    text_replace(&reader->test.header->impl, "rccl");
}

static void read_test_name(Reader *reader, char **groups)
{
    if (reader->test.op != NULL && !g_str_equal(reader->test.op, op_canonical(groups[1]))) {
        finish_test(reader);
    }
    open_test(reader);
    text_replace(&reader->test.op, op_canonical(groups[1]));
}

static void read_closing_line(Reader *reader, char **groups)
{
    if (reader->test.op == NULL) {
        reader->test.op = g_strdup(op_canonical(groups[1]));
    }
    reader->test.has_footer = true;
}

static void read_banner(Reader *reader, char **groups)
{
    static Pattern plan = {.source = "maxBytes:?\\s+(\\d+)\\s+step:\\s*(\\d+)\\((factor|bytes)"};
    open_test(reader);
    reader->test.has_banner = true;
    reader->test.ranks_per_process =
        g_ascii_strtod(groups[1], NULL) * g_ascii_strtod(groups[2], NULL);
    g_auto(GStrv) sizes = pattern_groups(&plan, groups[3]);
    if (sizes != NULL) {
        reader->test.max_bytes = g_ascii_strtod(sizes[1], NULL);
        *(sizes[3][0] == 'f' ? &reader->test.step_factor : &reader->test.step_bytes) =
            g_ascii_strtod(sizes[2], NULL);
    }
}

static void read_rank(Reader *reader, char **groups)
{
    NcclTest *test = &reader->test;
    end_pasted_test(reader);
    start_test(reader);
    nccl_test_add_host(test, groups[2], groups[3]);
    test->rank_line_count++;
    test->listed_ranks = MAX(test->listed_ranks, g_ascii_strtoull(groups[1], NULL, 10) + 1);
    test->is_list_open = false;
    reader->is_listing_ranks = true;
}

static void read_placements(Reader *reader, char **groups)
{
    finish_row(reader);
    reader->is_in_place_only = groups[1][0] == '\0';
    reader->is_out_of_place_only = groups[2][0] == '\0';
}

/* The groups are the headings before the first time, from there to the last check, and the rest. */
static void read_headings(Reader *reader, char **groups)
{
    finish_row(reader);
    end_pasted_test(reader);
    start_test(reader);
    g_autoptr(GPtrArray) halves = words_of(groups[2]);
    g_autoptr(GPtrArray) extras = words_of(groups[3]);
    guint second_time = 1;
    while (second_time < halves->len &&
           !g_str_equal(halves->pdata[second_time], halves->pdata[0])) {
        second_time++;
    }
    reader->is_listing_ranks = false;
    reader->has_headings = true;
    reader->has_redop_column = strcasestr(groups[1], "redop") != NULL;
    reader->has_root_column = strcasestr(groups[1], "root") != NULL;
    reader->has_error_column = strcasestr(groups[2], "wrong") == NULL;
    reader->half_words = MAX(second_time, HALF_WORDS);
    reader->extra_words = extras->len;
    reader->test.is_cpu_time = strcasestr(groups[2], "cputime") != NULL;
}

static void read_footer(Reader *reader, char **groups)
{
    reader->test.has_footer = true;
    reader->test.footer_says_failed = g_ascii_strcasecmp(groups[1], "OK") != 0;
}

static void note_failure(Reader *reader, const char *message)
{
    start_test(reader);
    if (reader->test.failure == NULL) {
        g_autofree char *start = g_strndup(message, NAME_MAX_BYTES);
        reader->test.failure = text_printable(start);
    }
}

static void read_failure(Reader *reader, char **groups)
{
    note_failure(reader, groups[2]);
    if (groups[1][0] != '\0' && reader->test.rank_line_count == 0) {
        nccl_test_add_host(&reader->test, groups[1], NULL);
    }
}

static void read_setup(Reader *reader, char **groups)
{
    launches_set_up(&reader->launches, groups[1]);
}

/* A shell repeats the command that crashed. */
static void read_command(Reader *reader, char **groups)
{
    if (log_tells_of_crash(groups[0])) {
        note_failure(reader, groups[0]);
        return;
    }
    end_pasted_test(reader);
    launches_announce(&reader->launches, groups);
}

static void read_other_line(Reader *reader, const GString *line)
{
    static Pattern omission = {
        .source = "\\.\\.\\.|\\. \\. \\.|…|\\b(?:snip|omit|elided|truncated|more ranks)"};
    if (log_tells_of_crash(line->str)) {
        note_failure(reader, line->str);
    } else if (reader->is_listing_ranks && pattern_test(&omission, line->str)) {
        reader->test.is_list_open = true;
    }
}

static LineRule line_rules[] = {
    {"version",
     {.source = "#\\s*nccl-tests version (\\S+)(?:.*library=(\\d+))?"},
     read_tool_version,
     false},
    {"starting", {.source = "Collective test starting:\\s*" PROGRAM}, read_test_name, false},
    {"concluded", {.source = "Collective test concluded:\\s*" PROGRAM}, read_closing_line, false},
    {"nthread",
     {.source = "\\bnThreads?:?\\s+(\\d+)\\s+nGpus:?\\s+(\\d+)(.*)"},
     read_banner,
     false},
    {"version",
     {.source = "\\b([NR]CCL) version\\s*:?\\s*(\\d+(?:\\.\\d+)+)"},
     read_library_version,
     false},
    {"export ", {.source = SETUP_LINE}, read_setup, false},
    {"module ", {.source = SETUP_LINE}, read_setup, false},
    {"_perf", {.source = COMMAND_LINE("\\w+_perf(?:_mpi)?")}, read_command, true},
    {"rccl-tests", {.source = "rccl-tests"}, read_rccl_banner, false},
    {"rank",
     {.source =
          "\\bRank\\s+(\\d{1,9})\\s.*\\bon\\s+(\\S+)\\s+device\\s+\\d+\\s+\\[.*?\\]\\s*(.*?)\\s*$"},
     read_rank,
     false},
    {"-place", {.source = "^[#\\s]*(out-of-place)?\\s*(in-place)?\\s*$"}, read_placements, false},
    {"busbw",
     {.source = "((?:size\\s+count|bytes\\s+N)\\s+type\\b.*?)(\\w*time\\s.*busbw\\s+\\S+)(.*)"},
     read_headings,
     false},
    {"bounds", {.source = "Out of bounds values\\s*:\\s*\\d+\\s+(\\w+)"}, read_footer, false},
    {"failure", {.source = FAILURE}, read_failure, false},
    {"timeout", {.source = FAILURE}, read_failure, false},
    {"", {.source = "^\\s*(" ROW_START ".*)"}, read_row_line, false},
    {"",
     {.source = "^\\s*(?:(?:\\d[\\d.e+:-]*|N/A)\\s+){3,}(?:\\d[\\d.e+:-]*|N/A)"
                "(?:\\s+[a-z]\\S*\\s+[a-z]\\S*\\s+\\S+)?\\s*$"},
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
    static const char *const types[] = {"float", "half", "double", "int", "char", "f8", "fp8"};
    static Pattern banner = {.source = "\\bnThreads?:?\\s+\\d+\\s+nGpus"};
    static Pattern opening = {.source = "#\\s*Collective test starting:|" FAILURE};
    static Pattern row = {.source = "^\\s*" ROW_START "\\s+" ROW_REST};
    bool is_found = pattern_in_any_line(&banner, "nthread", text) ||
                    pattern_in_any_line(&opening, "test ", text);
    for (size_t i = 0; !is_found && i < G_N_ELEMENTS(types); i++) {
        is_found = pattern_in_any_line(&row, types[i], text);
    }
    return is_found;
}

static bool parse_log(const char *text, Import *import, GError **error)
{
    g_autoptr(GPtrArray) row_words = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {.import = import,
                     .test = nccl_test_new(),
                     .half_words = HALF_WORDS,
                     .row_words = row_words};
    g_auto(Lines) lines = lines_of(text);
    while (reader.error == NULL && !import_is_full(import) && lines_next(&lines)) {
        import->line_number = lines.number;
        remove_debug_output(&reader, lines.line);
        if (!log_read_line(line_rules, &reader, lines.line->str, import)) {
            read_other_line(&reader, lines.line);
        }
    }
    finish_test(&reader);
    choices_make_configs(import, TAG_ALGORITHM);
    if (reader.error == NULL && launches_check_layout(&reader.launches, text, &reader.error)) {
        launches_tell_apart(&reader.launches, import, &reader.error);
    }
    launches_clear(&reader.launches);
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
