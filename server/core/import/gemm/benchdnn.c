/* oneDNN's benchdnn: "perf," lines, whose columns a template line names. */
#include "../choices.h"
#include "../delimited.h"
#include "../log.h"
#include "problem.h"

#include <string.h>

#define FLOP_PER_GFLOPS_MS 1e6
#define DEFAULT_TEMPLATE                                                                           \
    "perf,%engine%,%impl%,%name%,%prb%,%Gops%,%+ctime%,%-time%,%-Gflops%,%0time%,%0Gflops%"

struct Reader {
    Import *import;
    Run *run;
    Sheet sheet;
    bool is_quoted;           /* newer versions write true CSV */
    GHashTable *passed_cases; /* the keys of cases that passed their check */
    size_t failure_count;
    char *driver; /* from the command line above the template */
    char *next_driver;
};

/* The signs that tell the minimum, the mean and the maximum apart would not survive as keys. */
static void set_template(Reader *reader, const char *template)
{
    g_autoptr(GString) headings = g_string_new(template);
    g_string_replace(headings, "%DESC%", "sizes", 0);
    g_string_replace(headings, "%-", "min", 0);
    g_string_replace(headings, "%+", "max", 0);
    g_string_replace(headings, "%0", "avg", 0);
    g_string_replace(headings, "%time", "mintime", 0);
    g_string_replace(headings, "%Gflops", "minGflops", 0);
    sheet_set_header(&reader->sheet, headings->str);
}

static void read_template(Reader *reader, char **groups)
{
    reader->is_quoted = g_ascii_strcasecmp(groups[1], "Template entries") == 0;
    set_template(reader, groups[2]);
    g_free(reader->driver);
    reader->driver = g_steal_pointer(&reader->next_driver);
}

static void read_command(Reader *reader, char **groups)
{
    text_replace(&reader->next_driver, groups[1]);
}

static char *option_value(const GPtrArray *words, const char *name)
{
    for (guint i = 0; i < words->len; i++) {
        if (g_str_has_prefix(words->pdata[i], name)) {
            return g_strdup((const char *)words->pdata[i] + strlen(name));
        }
    }
    return NULL;
}

/* A plain tag lists the dimensions from the slowest; "any", the default, leaves it to the library.
 */
static char storage_order(const GPtrArray *words, const char *option)
{
    static const char *const row_major[] = {"ab", "abc", "abcd", "abx", NULL};
    static const char *const column_major[] = {"ba", "acb", "abdc", NULL};
    g_autofree char *tag = option_value(words, option);
    if (tag != NULL && g_strv_contains(row_major, tag)) {
        return 'r';
    }
    return tag != NULL && g_strv_contains(column_major, tag) ? 'c' : 0;
}

/* "BxMxK:BxKxN", where a batch of 1 on either side is broadcast. */
static bool read_dimensions(const char *descriptor, GemmProblem *problem)
{
    static Pattern pair = {.source = "^(\\d{1,9}(?:x\\d{1,9})+):(\\d{1,9}(?:x\\d{1,9})+)"};
    g_auto(GStrv) sides = pattern_groups(&pair, descriptor);
    if (sides == NULL) {
        return false;
    }
    g_auto(GStrv) a = g_strsplit_set(sides[1], "xX", -1);
    g_auto(GStrv) b = g_strsplit_set(sides[2], "xX", -1);
    guint rank = g_strv_length(a);
    if (rank != g_strv_length(b) || !g_str_equal(a[rank - 1], b[rank - 2])) {
        return false;
    }
    problem->batch = 1;
    for (guint i = 0; i + 2 < rank; i++) {
        problem->batch *= fmax(g_ascii_strtod(a[i], NULL), g_ascii_strtod(b[i], NULL));
    }
    problem->shape =
        (GemmShape){g_ascii_strtoll(a[rank - 2], NULL, 10), g_ascii_strtoll(b[rank - 1], NULL, 10),
                    g_ascii_strtoll(a[rank - 1], NULL, 10)};
    return problem->shape.m > 0 && problem->shape.n > 0 && problem->shape.k > 0;
}

static bool read_matmul(const GPtrArray *words, Case *subject)
{
    GemmProblem problem = {
        .layout = {storage_order(words, "--stag="), storage_order(words, "--wtag=")},
        .output_is_column_major = storage_order(words, "--dtag=") == 'c'};
    if (!read_dimensions(words->pdata[words->len - 1], &problem)) {
        return false;
    }
    static Pattern type_boundary = {.source = "(?<=\\d)(?=bf16|[fsu]\\d)"};
    g_autofree char *listed = option_value(words, "--dt=");
    g_autofree char *joined = option_value(words, "--cfg=");
    g_autofree char *parted = pattern_replace(&type_boundary, joined ? joined : "f32", ":");
    g_auto(GStrv) types = g_strsplit(listed != NULL ? listed : parted, ":", -1);
    problem.a_type = types[0];
    if (g_strv_length(types) == 3) {
        problem.b_type = types[1];
        problem.out_type = types[2];
    }
    *subject = gemm_problem_case(&problem);
    return true;
}

/* Options that say how it was measured, or that the GEMM's own parameters already hold. */
static bool is_accounted_for(const char *word, bool is_gemm)
{
    static Pattern measuring = {.source = "^--(?:mode|max-ms|fix-times|perf-|allow-enum|reset)"};
    static Pattern in_gemm = {.source = "^--(?:dt=|cfg=|[swd]tag=(?:any|ab[cdx]*|ba|acb|abdc)$)"};
    return pattern_test(&measuring, word) || (is_gemm && pattern_test(&in_gemm, word));
}

/* The description is a command line: the driver, options that are not defaults, and the sizes. */
static Case problem_case(const char *description)
{
    g_autoptr(GPtrArray) words = words_of(description);
    Case subject = {0};
    bool is_gemm =
        words->len > 0 && strstr(description, "--matmul") && read_matmul(words, &subject);
    if (!is_gemm) {
        subject = case_new("benchdnn");
    }
    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        g_auto(GStrv) parts = g_strsplit(word + strspn(word, "-"), "=", 2);
        if (parts[0] == NULL || is_accounted_for(word, is_gemm)) {
            continue;
        }
        if (word[0] == '-' && parts[1] != NULL) {
            fields_set_typed(&subject.params, parts[0], parts[1]);
        } else if (!is_gemm && word[0] == '-') {
            name_replace(&subject.op, parts[0]);
        } else if (!is_gemm) {
            fields_set_text(&subject.params, "problem", word);
        }
    }
    return subject;
}

/* Cells beyond the template's are those of %DESC%, or come of commas in an unquoted %prb%. */
static GPtrArray *fit_cells(const Sheet *sheet, char **pieces, guint count)
{
    const char *wide_key = text_list_contains(sheet->keys, "sizes") ? "sizes" : "prb";
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < count; i++) {
        GString *cell = g_string_new(pieces[i]);
        bool is_wide = i < sheet->keys->len && g_str_equal(sheet->keys->pdata[i], wide_key);
        while (is_wide && cells->len + count - i > sheet->keys->len) {
            g_string_append_printf(cell, ",%s", pieces[++i]);
        }
        g_ptr_array_add(cells, g_strstrip(g_string_free(cell, FALSE)));
    }
    return cells;
}

/* Binary, concat and others also have sizes like 8x8:8x8, but neither weights nor a FLOP count. */
static const char *driver_of(const Reader *reader, const char *sizes)
{
    static Pattern pair = {.source = "^\\d+(?:x\\d+)+:\\d"};
    const Sheet *sheet = &reader->sheet;
    if (sheet_text(sheet, "driver") != NULL || reader->driver != NULL) {
        return sheet_text(sheet, "driver") != NULL ? sheet_text(sheet, "driver") : reader->driver;
    }
    bool multiplies =
        text_list_contains(sheet->keys, "wtag") || sheet_number(sheet, "gops").value > 0 ||
        sheet_number(sheet, "mingflops").value > 0 || sheet_number(sheet, "avggflops").value > 0;
    return multiplies && pattern_test(&pair, sizes) ? "matmul" : "benchdnn";
}

/* The CSV template has a column for each option in place of the command line. */
static char *describe_problem(const Reader *reader)
{
    static const char *const options[] = {
        "dir",     "cfg", "dt",    "ddt",  "stag",  "wtag", "dtag",       "tag",
        "stattag", "alg", "flags", "axis", "group", "prop", "activation", "direction"};
    const Sheet *sheet = &reader->sheet;
    const char *sizes = sheet_text(sheet, sheet_text(sheet, "desc") != NULL ? "desc" : "sizes");
    if (sheet_text(sheet, "prb") != NULL || sizes == NULL) {
        return g_strdup(sheet_text(sheet, "prb"));
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "--%s ", driver_of(reader, sizes));
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (sheet_text(sheet, options[i]) != NULL) {
            g_string_append_printf(text, "--%s=%s ", options[i], sheet_text(sheet, options[i]));
        }
    }
    if (sheet_text(sheet, "sdt") != NULL) {
        g_string_append_printf(text, "--dt=%s ", sheet_text(sheet, "sdt"));
    } else if (g_str_has_prefix(text->str, "--matmul") && sheet_text(sheet, "cfg") == NULL) {
        /* A template that leaves the type out does not mean the default one. */
        g_string_append(text, "--dt= ");
    }
    const char *attributes = sheet_text(sheet, "attr");
    if (attributes != NULL) {
        g_string_append_printf(text, "%s%s ", attributes[0] == '-' ? "" : "--attr=", attributes);
    }
    return g_string_free(g_string_append(text, sizes), FALSE);
}

static void add_row(Reader *reader, const char *description)
{
    const Sheet *sheet = &reader->sheet;
    Import *import = reader->import;
    bool has_mean = sheet_text(sheet, "avgtime") != NULL;
    Printed time_ms = sheet_number(sheet, has_mean ? "avgtime" : "mintime");
    if (!import_is_time(import, "the row", time_ms.value)) {
        return;
    }
    Result *result = import_add_result(reader->run, problem_case(description));
    if (sheet_text(sheet, "name") != NULL) {
        result->label = g_strstrip(g_strdelimit(g_strdup(sheet_text(sheet, "name")), "\"", ' '));
    }
    if (sheet_text(sheet, "impl") != NULL) {
        fields_set_text(&result->tags, "kernel", sheet_text(sheet, "impl"));
    }
    Printed gflops = sheet_number(sheet, has_mean ? "avggflops" : "mingflops");
    double work = case_flop(&result->subject) / FLOP_PER_GFLOPS_MS;
    result_add_sample(
        result, import_checked_time(import, import->line_number, time_ms, gflops, work) / 1e3);
    g_autofree char *key = case_key(&result->subject);
    if (g_hash_table_contains(reader->passed_cases, key)) {
        result_set_check(result, CHECK_PASSED, NULL);
    }
}

static void read_perf(Reader *reader, char **groups)
{
    Sheet *sheet = &reader->sheet;
    if (sheet->keys == NULL) {
        return;
    }
    g_autoptr(GPtrArray) quoted = reader->is_quoted ? delimited_split(groups[1], ',') : NULL;
    g_auto(GStrv) plain = g_strsplit(groups[1], ",", -1);
    sheet_set_row(sheet, quoted != NULL ? fit_cells(sheet, (char **)quoted->pdata, quoted->len)
                                        : fit_cells(sheet, plain, g_strv_length(plain)));
    if (sheet_is(sheet, "engine", "engine")) {
        return;
    }
    g_autofree char *description = describe_problem(reader);
    if (sheet->cells->len != sheet->keys->len || description == NULL) {
        import_warn(reader->import, reader->import->line_number,
                    "skipped: it does not fit the template, or that names no problem; keep the "
                    "\"Output template:\" line");
        return;
    }
    add_row(reader, description);
}

static void read_verdict(Reader *reader, char **groups)
{
    g_auto(Case) subject = problem_case(groups[3]);
    bool is_failed = g_ascii_strcasecmp(groups[2], "FAILED") == 0;
    if (g_ascii_strcasecmp(groups[2], "PASSED") == 0) {
        g_hash_table_add(reader->passed_cases, case_key(&subject));
        return;
    }
    import_set_check(import_add_result(reader->run, case_copy(&subject)),
                     is_failed ? CHECK_FAILED : CHECK_SKIPPED, groups[1]);
    reader->failure_count += is_failed;
}

static void read_crash(Reader *reader, const char *message)
{
    import_set_check(import_add_result(reader->run, case_new("benchdnn")), CHECK_FAILED, message);
}

static void read_totals(Reader *reader, char **groups)
{
    if (g_ascii_strtoull(groups[1], NULL, 10) > reader->failure_count) {
        read_crash(reader, groups[0]);
    }
    reader->failure_count = 0;
}

static void read_version(Reader *reader, char **groups)
{
    fields_set_text(&reader->run->env, "onednn", groups[1]);
}

static LineRule line_rules[] = {
    {"template", {.source = "(Output template|Template entries):\\s*(.*)"}, read_template, false},
    {"perf,", {.source = "^\\s*(perf,.*)"}, read_perf, false},
    {"__repro",
     {.source = "\\d:((PASSED|FAILED|SKIPPED|UNIMPLEMENTED|INVALID_ARGUMENTS).*?)__REPRO:(.*)"},
     read_verdict,
     false},
    {"tests:", {.source = "tests:\\d+ .*\\bfailed:(\\d+)"}, read_totals, false},
    {"benchdnn",
     {.source = "benchdnn(?:\\.exe)?(?:\\s+-\\S+)*?\\s+--([a-z]+)(?:\\s|$)"},
     read_command,
     false},
    {"onednn v", {.source = "info,oneDNN v(\\S+)"}, read_version, false},
    {0},
};

static bool has_template_or_row(const char *text)
{
    static Pattern template = {.source = "(?:Output template|Template entries):.*%.?time%"};
    static Pattern row = {.source = "^\\s*perf,[cg]pu(?::\\d+)?,.*--\\w"};
    return pattern_in_any_line(&template, "time%", text) ||
           pattern_in_any_line(&row, "perf,", text);
}

static bool parse_log(const char *text, Import *import, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GHashTable) passed_cases =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {
        .import = import, .run = import_header("onednn"), .passed_cases = passed_cases};
    g_ptr_array_add(import->runs, reader.run);
    set_template(&reader, DEFAULT_TEMPLATE);
    log_read(line_rules, read_crash, &reader, text, import);
    choices_make_configs(import, "kernel");
    sheet_clear(&reader.sheet);
    g_free(reader.driver);
    g_free(reader.next_driver);
    return true;
}

const Adapter benchdnn_adapter = {
    .name = "benchdnn",
    .detect = has_template_or_row,
    .parse = parse_log,
};
