#include "log.h"

#include <string.h>

#define CLOCK "\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?(?:Z|[+-]\\d\\d:?\\d\\d)?"
#define DATE "\\d{4}-\\d\\d-\\d\\d"

/* Open MPI tags output with the time, the rank or both. From version 5 the time is in brackets. */
#define CTIME "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) [a-z]{3} +\\d\\d? " CLOCK " \\d{4}"
#define MPIRUN_RANK "\\[[\\w.@-]+(?:,[\\w.:-]+)*\\](?:\\[[\\w.:-]+\\])?"
#define MPIRUN_TAG "(?:" CTIME "|\\[" CTIME "\\])?(?:" MPIRUN_RANK ")?<std(?:out|err|diag)>:"

/* GitHub's command-line client puts the job and the step before each timestamp. */
#define JOB_AND_STEP "[^\\t]*+\\t[^\\t]*+\\t(?=" DATE "T\\S+Z )"
#define BARE_TIMESTAMP DATE "[T ]" CLOCK "(?: \\d\\d[OE]\\+?)?"
#define TIMESTAMP "(?:" BARE_TIMESTAMP "|\\[(?:" DATE "[T ])?" CLOCK "\\])(?: |$)"
#define TORCHRUN_LABEL "\\[(?:rank|default)\\d+\\]: ?"
#define HYDRA_LABEL "(\\[\\d{1,5}\\] )|\\[\\d{1,5}\\]$"
#define SRUN_LABEL " *\\d{1,6}:(?: |$)"
#define LABEL MPIRUN_TAG "|" TORCHRUN_LABEL "|" HYDRA_LABEL "|" SRUN_LABEL

/* Its one group is Hydra's label. */
static Pattern prefix = {.source = "^(?:" JOB_AND_STEP ")?(?:" TIMESTAMP ")?(?:" LABEL ")?"};

/* mpirun and Hydra label each write, so their tags recur within a line that was written in pieces.
 */
static void remove_prefixes(GString *line)
{
    static Pattern mpirun_tag = {.source = MPIRUN_TAG};
    const char *start = line->str + strspn(line->str, " ");
    bool may_have_prefix = *start == '[' || strstr(start, "Z ") != NULL ||
                           strstr(start, "<std") != NULL ||
                           (g_ascii_isdigit(*start) && strchr(start, ':') != NULL);
    g_auto(GStrv) groups = may_have_prefix ? pattern_groups(&prefix, line->str) : NULL;
    if (groups != NULL) {
        g_string_erase(line, 0, (gssize)strlen(groups[0]));
    }
    if (line->len > LINE_MAX_BYTES) {
        return;
    }
    if (groups != NULL && groups[1][0] != '\0') {
        g_string_replace(line, groups[1], " ", 0);
    }
    if (strstr(line->str, "<std") != NULL) {
        g_autofree char *bare = pattern_replace(&mpirun_tag, line->str, " ");
        g_string_assign(line, bare);
    }
}

static bool is_debug_output(const GString *line)
{
    static Pattern debug = {.source = "^\\s*" NCCL_DEBUG_START};
    return strstr(line->str, " NCCL ") != NULL && strstr(line->str, "CCL version") == NULL &&
           line->len <= LINE_MAX_BYTES && pattern_test(&debug, line->str);
}

static bool command_goes_on(const GString *line, bool is_in_command)
{
    static Pattern launcher = {.source = LAUNCHER};
    const char *slash = strrchr(line->str, '\\');
    return slash != NULL && slash[1 + strspn(slash + 1, " \t")] == '\0' &&
           line->len <= LINE_MAX_BYTES && (is_in_command || pattern_test(&launcher, line->str));
}

char *log_clean(const char *text)
{
    GString *cleaned = g_string_new(NULL);
    size_t owed_line_ends = 0;
    g_auto(Lines) lines = lines_of(text);
    while (lines_next(&lines)) {
        remove_prefixes(lines.line);
        lines_narrow(&lines);
        bool goes_on = command_goes_on(lines.line, owed_line_ends++ > 0);
        if (goes_on) {
            *strrchr(lines.line->str, '\\') = ' ';
        }
        if (!is_debug_output(lines.line)) {
            g_string_append_len(cleaned, lines.line->str, (gssize)lines.line->len);
        }
        for (; !goes_on && owed_line_ends > 0; owed_line_ends--) {
            g_string_append_c(cleaned, '\n');
        }
    }
    return g_string_free(cleaned, FALSE);
}

bool log_starts_unclean(const char *text)
{
    g_auto(Lines) lines = lines_of(text + strspn(text, " \t\n"));
    lines_next(&lines);
    g_auto(GStrv) groups = pattern_groups(&prefix, lines.line->str);
    return (groups != NULL && groups[0][0] != '\0') || is_debug_output(lines.line);
}

bool log_read_line(LineRule *rules, Reader *reader, const char *line, Import *import)
{
    const char *start = line + strspn(line, " \t");
    if (*start == '\0') {
        return false;
    }
    g_autofree char *lower = g_ascii_strdown(start, -1);
    bool is_read = false;
    for (LineRule *rule = rules; rule->clue != NULL; rule++) {
        if (rule->clue[0] != '\0' ? strstr(lower, rule->clue) == NULL : !g_ascii_isdigit(*start)) {
            continue;
        }
        if (strlen(line) > LINE_MAX_BYTES) {
            import_warn(import, import->line_number, "skipped: it is longer than %d bytes",
                        LINE_MAX_BYTES);
            return false;
        }
        g_auto(GStrv) groups = pattern_groups(&rule->pattern, line);
        if (groups != NULL) {
            rule->read(reader, groups);
            import->log_row_count += rule->clue[0] == '\0';
            is_read = true;
            if (!rule->shares_line) {
                break;
            }
        }
    }
    return is_read;
}

void log_read(LineRule *rules, void (*read_crash)(Reader *reader, const char *message),
              Reader *reader, const char *text, Import *import)
{
    bool has_just_crashed = false; /* the runtime and the shell each tell of one crash */
    g_auto(Lines) lines = lines_of(text);
    while (!import_is_full(import) && lines_next(&lines)) {
        import->line_number = lines.number;
        if (log_read_line(rules, reader, lines.line->str, import)) {
            has_just_crashed = false;
        } else if (read_crash != NULL && !has_just_crashed && log_tells_of_crash(lines.line->str)) {
            read_crash(reader, lines.line->str);
            has_just_crashed = true;
        }
    }
}

bool log_tells_of_crash(const char *line)
{
    static const char *const messages[] = {"Segmentation fault",
                                           "core dumped",
                                           "Process received signal",
                                           "exited on signal",
                                           "Memory access fault",
                                           "BAD TERMINATION",
                                           "DUE TO TIME LIMIT",
                                           "terminate called",
                                           "MPI_ABORT was",
                                           "CANCELLED AT",
                                           "exited with non-zero status",
                                           "Exited with exit code",
                                           ": Killed",
                                           "Bus error"};
    for (size_t i = 0; i < G_N_ELEMENTS(messages); i++) {
        if (strstr(line, messages[i]) != NULL) {
            return true;
        }
    }
    return false;
}
