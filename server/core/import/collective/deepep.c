/* DeepEP's tests of dispatch and combine: tuning sweeps, and the lines that each rank prints. */
#include "../general/script_log.h"

#include <string.h>

#define NUMBER "(\\d+(?:\\.\\d+)?)"
#define CHOICE "(SMs \\d+, NVL chunk \\w+(?:, RDMA chunk \\d+)?)[:,](.*)"
#define ELASTIC "EP: +(\\d+)/(\\d+) \\| ([a-z ]+): .*?\\(SU\\), " NUMBER " us"

/* A tuning line, kept until the sweep's last line says what was tuned. */
typedef struct {
    size_t line_number;
    char *config;
    char *figures;
} Candidate;

struct Reader {
    Import *import;
    const Run *header;
    Run *run;
    GHashTable *counts;
    Fields problem;
    GArray *candidates;
    GHashTable *swept; /* each op, type and config, by which a best line is known to be a repeat */
};

/* Each group of a pattern is the metric in that place. The first pattern that fits is read. */
typedef struct {
    Pattern pattern;
    const char *unit;
    const char *metrics[2];
} Figures;

static Figures tuning_figures[] = {
    {{.source = "transmit: " NUMBER " us, notify: " NUMBER " us"}, "us", {"time", "notify_time"}},
    {{.source = "^ " NUMBER " \\+ " NUMBER " us,"}, "us", {"notify_time", "time"}},
    {{.source = "\\(NVL\\), (?:t: |avg_t: )?" NUMBER " us"}, "us", {"time"}},
    {{.source = "^ " NUMBER " GB/s \\(RDMA\\), " NUMBER " GB/s \\(NVL\\)\\s*$"},
     "GB/s",
     {"rdma_bandwidth", "nvl_bandwidth"}},
    {{.source = "^ " NUMBER " GB/s \\(NVL\\)\\s*$"}, "GB/s", {"nvl_bandwidth"}},
    {{0}, NULL, {0}},
};

static Figures rank_figures[] = {
    {{.source = "^bandwidth: [\\d.]+ GB/s, avg_t=" NUMBER " us"}, "us", {"time"}},
    {{.source = "^send/recv time: (?:[\\d.]+ = )?" NUMBER " \\+ " NUMBER " us"},
     "us",
     {"send_time", "recv_time"}},
    {{.source = "^send/recv time: " NUMBER " us"}, "us", {"send_recv_time"}},
    {{0}, NULL, {0}},
};

static void candidate_clear(gpointer data)
{
    g_free(((Candidate *)data)->config);
    g_free(((Candidate *)data)->figures);
}

static void warn_unread(Reader *reader, size_t line_number)
{
    import_warn(reader->import, line_number, "skipped: its figures are not laid out as DeepEP's");
}

static void add_figure(Reader *reader, const Case *subject, const char *config, const char *metric,
                       const char *figure, const char *unit)
{
    double value = g_ascii_strtod(figure, NULL);
    if (import_is_time(reader->import, metric, value)) {
        Result *result = import_add_result(reader->run, case_copy(subject));
        name_replace(&result->subject.metric, metric);
        result->config = name_copy(config);
        import_add_quantity(reader->import, result, value, unit, NULL);
    }
}

static void add_figures(Reader *reader, const Case *subject, const Candidate *line, Figures *known)
{
    for (; known->unit != NULL; known++) {
        g_auto(GStrv) groups = pattern_groups(&known->pattern, line->figures);
        for (size_t i = 1; groups != NULL && groups[i] != NULL; i++) {
            add_figure(reader, subject, line->config, known->metrics[i - 1], groups[i],
                       known->unit);
        }
        if (groups != NULL) {
            return;
        }
    }
    warn_unread(reader, line->line_number);
}

/* "Dispatch + combine" is ep_dispatch_combine. */
static Case named_case(const char *name, const Fields *problem, const char *mode)
{
    static Pattern gap = {.source = "\\W+"};
    g_autofree char *joined = pattern_replace(&gap, name, "_");
    g_autofree char *lower = g_ascii_strdown(joined, -1);
    g_autofree char *op = g_strconcat("ep_", lower, NULL);
    Case subject = case_new(op);
    subject.params = fields_copy(problem);
    if (mode != NULL) {
        fields_set_text(&subject.params, "mode", mode);
    }
    return subject;
}

static void choose_run(Reader *reader, const Case *subject, const char *part)
{
    int count = script_log_count(reader->counts, subject, part);
    reader->run = script_log_run(reader->import, reader->header, count);
}

/* After a crash or a gap in a pasted log, the next best line may be another sweep's. */
static void drop_candidates(Reader *reader, G_GNUC_UNUSED char **groups)
{
    if (reader->candidates->len > 0) {
        import_warn(reader->import, g_array_index(reader->candidates, Candidate, 0).line_number,
                    "skipped: %u tuning lines from here on have no \"Best\" line after them, "
                    "which alone says whether they time dispatch or combine",
                    reader->candidates->len);
    }
    g_array_set_size(reader->candidates, 0);
}

static void read_assignments(Reader *reader, char **groups)
{
    g_auto(GStrv) words = g_strsplit_set(groups[1], ", ", FIELDS_MAX);
    for (GStrv word = words; *word != NULL && reader->problem.count < FIELDS_MAX; word++) {
        g_auto(GStrv) sides = g_strsplit(*word, "=", 2);
        if (g_strv_length(sides) == 2) {
            fields_set_typed(&reader->problem, sides[0], sides[1]);
        }
    }
}

static void read_config(Reader *reader, char **groups)
{
    drop_candidates(reader, NULL);
    g_hash_table_remove_all(reader->swept);
    fields_clear(&reader->problem);
    read_assignments(reader, groups);
}

static void read_layout(Reader *reader, char **groups)
{
    g_auto(Case) subject = named_case("layout", &reader->problem, NULL);
    reader->run = import_run_like(reader->import, reader->header);
    add_figure(reader, &subject, NULL, METRIC_TIME, groups[1], "ms");
}

static void read_candidate(Reader *reader, char **groups)
{
    Candidate line = {reader->import->line_number, g_strdup(groups[1]), g_strdup(groups[2])};
    g_array_append_val(reader->candidates, line);
}

/* Every node prints the sweep, so only its first candidate shows that another run has begun. */
static void read_best(Reader *reader, char **groups)
{
    const char *mode = strcasestr(groups[3], "RDMA") != NULL ? "internode" : "intranode";
    g_auto(Case) subject = named_case(groups[1], &reader->problem, mode);
    if (groups[2][0] != '\0') {
        fields_set_text(&subject.params, "dtype", groups[2]);
    }
    for (guint i = 0; i < reader->candidates->len; i++) {
        const Candidate *line = &g_array_index(reader->candidates, Candidate, i);
        if (i == 0) {
            choose_run(reader, &subject, line->config);
        }
        g_hash_table_add(reader->swept, g_strconcat(groups[1], groups[2], line->config, NULL));
        add_figures(reader, &subject, line, tuning_figures);
    }
    g_autofree char *key = g_strconcat(groups[1], groups[2], groups[3], NULL);
    if (!g_hash_table_contains(reader->swept, key)) {
        if (reader->candidates->len == 0) {
            choose_run(reader, &subject, "");
        }
        Candidate best = {reader->import->line_number, groups[3], groups[4]};
        add_figures(reader, &subject, &best, tuning_figures);
    }
    g_array_set_size(reader->candidates, 0);
}

/* The sizes in a [config] line are another test's. */
static void read_rank_part(Reader *reader, int64_t rank, const char *text)
{
    static Pattern named = {.source =
                                "^(?:\\d+\\] )?(Dispatch \\+ combine|Dispatch|Combine) ((.).*)"};
    g_auto(GStrv) groups = pattern_groups(&named, text);
    if (groups == NULL) {
        warn_unread(reader, reader->import->line_number);
        return;
    }
    g_auto(Case) subject = named_case(groups[1], &(Fields){0}, "low_latency");
    g_autofree char *part = g_strdup_printf("%" G_GINT64_FORMAT "%s", rank, groups[3]);
    choose_run(reader, &subject, part);
    Candidate line = {reader->import->line_number, NULL, groups[2]};
    add_figures(reader, &subject, &line, rank_figures);
}

/* Ranks print at once, so their lines run together. */
static void read_ranks(Reader *reader, char **groups)
{
    g_auto(GStrv) lines = g_strsplit(groups[0], "[rank ", -1);
    for (GStrv line = lines + 1; *line != NULL; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, " | ", -1);
        for (GStrv part = parts; *part != NULL; part++) {
            read_rank_part(reader, g_ascii_strtoll(*line, NULL, 10), *part);
        }
    }
}

static void read_experts(Reader *reader, char **groups)
{
    fields_set_typed(&reader->problem, "num_topk", groups[1]);
    fields_set_typed(&reader->problem, "num_experts", groups[2]);
}

/* The first rank's own count may be lower than the maximum that the test was given. */
static void read_tokens(Reader *reader, char **groups)
{
    fields_set_typed(&reader->problem, "num_tokens", groups[1]);
    fields_set_typed(&reader->problem, "hidden", groups[2]);
}

static void read_elastic(Reader *reader, char **groups)
{
    g_auto(Case) subject = named_case(groups[3], &reader->problem, "elastic");
    fields_set_typed(&subject.params, "ranks", groups[2]);
    choose_run(reader, &subject, groups[1]);
    add_figure(reader, &subject, NULL, METRIC_TIME, groups[4], "us");
    if (groups[5][0] != '\0') {
        add_figure(reader, &subject, NULL, "epilogue_time", groups[5], "us");
    }
}

static void read_unknown(Reader *reader, G_GNUC_UNUSED char **groups)
{
    warn_unread(reader, reader->import->line_number);
}

static LineRule line_rules[] = {
    {"[config]", {.source = "\\[config\\] (num_tokens=.*)"}, read_config, false},
    {"[layout]", {.source = "Kernel performance: " NUMBER " ms"}, read_layout, false},
    {"[tuning]", {.source = "^\\s*\\[tuning\\] " CHOICE}, read_candidate, false},
    {"[tuning]",
     {.source = "\\[tuning\\] Best (dispatch|combine)(?: \\((\\w+)\\))?: " CHOICE},
     read_best,
     false},
    {"[tuning] best", {.source = ""}, drop_candidates, true},
    {"[rank ", {.source = "\\[(?-i:rank) \\d+\\] .*(?:bandwidth|send/recv).*"}, read_ranks, false},
    {"> experts", {.source = "> Experts: (\\d+)/(\\d+)"}, read_experts, false},
    {"> tokens", {.source = "\\(max: (\\d+)\\), hidden: (\\d+)"}, read_tokens, false},
    {"> testing with", {.source = "> Testing with (.*)"}, read_assignments, false},
    {"(su)",
     {.source = ELASTIC "[^|]*(?:\\|[^|]* GB/s, " NUMBER " us\\s*)?$"},
     read_elastic,
     false},
    {"[tuning]", {.source = ""}, read_unknown, false},
    {"gb/s", {.source = "\\d GB/s"}, read_unknown, false},
    {"...", {.source = "^\\s*\\.\\.\\."}, drop_candidates, false},
    {0},
};

static bool has_test_line(const char *text)
{
    static Pattern tuning = {.source = "\\[tuning\\] (?:Best .*)?SMs \\d+, NVL chunk"};
    static Pattern config = {.source = "\\[config\\] num_tokens=\\d+, hidden="};
    static Pattern rank = {.source = "\\[rank \\d+\\] Dispatch .*(?:bandwidth|send/recv time):"};
    static Pattern buffer = {.source = "^Allocating buffer size: [\\d.]+ MB \\.\\.\\."};
    static Pattern elastic = {.source = ELASTIC};
    return pattern_in_any_line(&tuning, ", nvl chunk ", text) ||
           pattern_in_any_line(&config, "[config] num_tokens=", text) ||
           pattern_in_any_line(&rank, "] dispatch ", text) ||
           pattern_in_any_line(&buffer, "allocating buffer size: ", text) ||
           pattern_in_any_line(&elastic, " gb/s (su), ", text);
}

static bool parse_log(const char *text, Import *import, GError **error)
{
    g_autoptr(Run) header = import_header("deepep");
    g_autoptr(GHashTable) swept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_array_set_clear_func(candidates, candidate_clear);
    Reader reader = {.import = import,
                     .header = header,
                     .run = import_run_like(import, header),
                     .counts = counts,
                     .candidates = candidates,
                     .swept = swept};
    log_read(line_rules, NULL, &reader, text, import);
    drop_candidates(&reader, NULL);
    script_log_add_crash(text, reader.run, "ep_dispatch_combine");
    fields_clear(&reader.problem);
    return script_log_check_read(import, error);
}

const Adapter deepep_adapter = {
    .name = "deepep",
    .detect = has_test_line,
    .parse = parse_log,
};
