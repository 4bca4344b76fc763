/* What the words of a heading say about its column. */
#include "table.h"

#include "gemmwatch/units.h"

#include <string.h>

/* An underscore parts words too, and so does the change from Latin to Chinese. */
#define WORD(words) "(?<![a-z0-9])(" words ")(?![a-z0-9])"
#define TIME_UNIT "[mun\u00b5\u03bc]s(?:ec)?|(?:milli|micro|nano)?seconds|secs?"
#define RATE_UNIT                                                                                  \
    "(?:bus )?[MGT]i?B/s|[MGTP]FLOPS?(?:/s)?|[GT]OPS|(?!time|latency)[a-z]+/s(?:ec)?|[fq]ps"
#define UNIT WORD(RATE_UNIT "|" TIME_UNIT "|(?<=[(\\[/_])s")

char *heading_name(const char *heading)
{
    static Pattern gap = {.source = "[^\\p{L}\\p{N}]+"};
    g_autofree char *lower = g_utf8_strdown(heading, -1);
    char *name = g_strstrip(pattern_replace(&gap, lower, " "));
    return g_strdelimit(name, " ", '_');
}

/* Removes the first match from the heading, and gives it. */
static char *take(Pattern *pattern, GString *heading)
{
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    int end = 0;
    if (!g_regex_match(pattern_regex(pattern), heading->str, 0, &match) ||
        !g_match_info_fetch_pos(match, 0, &start, &end)) {
        return NULL;
    }
    char *taken = g_match_info_fetch(match, 0);
    memset(heading->str + start, ' ', (size_t)(end - start));
    return taken;
}

static bool take_all(Pattern *pattern, GString *heading)
{
    g_autofree char *rest = pattern_replace(pattern, heading->str, " ");
    bool has_matched = !g_str_equal(rest, heading->str);
    g_string_assign(heading, rest);
    return has_matched;
}

/* Headings come in any letter case, so only "Gb/s", exactly so, is taken to count bits. */
static char *take_unit(GString *heading)
{
    static Pattern unit = {.source = UNIT};
    static Pattern bytes = {.source = "^(?:bus )?([MGT])(i?)B/s$"};
    static Pattern bus = {.source = WORD("bus.?(?:bw|bandwidth)")};
    g_autofree char *name = take(&unit, heading);
    g_auto(GStrv) parts = name != NULL ? pattern_groups(&bytes, name) : NULL;
    if (parts == NULL || (g_ascii_isupper(parts[1][0]) && g_str_has_suffix(name, "b/s"))) {
        return name != NULL && unit_find(name) == NULL && parts == NULL ? g_ascii_strdown(name, -1)
                                                                        : g_steal_pointer(&name);
    }
    bool is_bus = take_all(&bus, heading) || g_ascii_strncasecmp(name, "bus", 3) == 0;
    return g_strdup_printf("%s%c%sB/s", is_bus ? "bus " : "", g_ascii_toupper(parts[1][0]),
                           parts[2][0] != '\0' ? "i" : "");
}

/* "fwd+bwd" is no one pass, and stays in the heading. */
static const char *take_pass(GString *heading)
{
    static Pattern passes[PASS_COUNT] = {
        [PASS_FWD] = {.source = WORD("forward|fwd") "|前向"},
        [PASS_GRAD_A] = {.source = WORD("grad.?a")},
        [PASS_GRAD_B] = {.source = WORD("grad.?b")},
        [PASS_BWD] = {.source = WORD("backward|bwd") "|反向"},
    };
    Pass found = PASS_NONE;
    for (Pass pass = PASS_FWD; pass < PASS_NONE; pass++) {
        if (pattern_test(&passes[pass], heading->str)) {
            if (found != PASS_NONE) {
                return NULL;
            }
            found = pass;
        }
    }
    return found != PASS_NONE && take_all(&passes[found], heading) ? pass_name(found) : NULL;
}

bool heading_describe(Column *column)
{
    static Pattern dtype = {
        .source = WORD("(?:fp|f|float|bf|bfloat|tf)(?:16|32|64)|(?:fp|float)8(?:_?e\\dm\\d)?|"
                       "u?int(?:8|32|64)|half|double|float")};
    static Pattern statistic = {.source = WORD("min|max|median|p\\d\\d")};
    static Pattern quantity = {
        .source =
            WORD("perf|performance|times?|latency|duration|runtime|elapsed|cost|avg|average|mean|"
                 "throughput|bandwidth|bw|algbw|speed|value") "|(?:运行|平均)?(?:"
                                                              "耗时|时间|"
                                                              "时延)|性能"};
    static Pattern version = {
        .source = WORD("before|after|default|tuned|baseline|base|candidate|old|new|main|master|"
                       "develop|pr|ours|orig(?:inal)?|optimi[sz]ed") "|(?:优化|"
                                                                     "修改)[前后]"};
    static Pattern leftovers = {.source = "[(\\[][\\s/]*(?:in|op|it|iter)?\\s*[])]|\\bin\\s*$"};
    static Pattern margins = {.source = "^[\\s_/:,.-]+|[\\s_/:,.-]+$|(?<=\\s)\\s+"};
    g_autoptr(GString) rest = g_string_new(column->heading);
    column->unit = take_unit(rest);
    column->dtype = take(&dtype, rest);
    column->pass = take_pass(rest);
    g_autofree char *statistic_word = take(&statistic, rest);
    column->statistic = statistic_word != NULL ? g_ascii_strdown(statistic_word, -1) : NULL;
    bool names_quantity = take_all(&quantity, rest);
    take_all(&leftovers, rest);
    g_autofree char *config = pattern_replace(&margins, rest->str, "");
    column->config = config[0] != '\0' ? g_utf8_strdown(config, -1) : NULL;
    return column->unit != NULL || column->dtype != NULL || names_quantity ||
           pattern_test(&version, config) ||
           (column->config == NULL && (column->pass != NULL || column->statistic != NULL));
}

bool heading_has_unit(const char *heading)
{
    g_autoptr(GString) rest = g_string_new(heading);
    g_autofree char *unit = take_unit(rest);
    return unit != NULL;
}

bool heading_is_derived(const char *heading)
{
    static Pattern comparison = {.source = WORD("speed.?ups?|slowdown|ratio|diff(?:erence)?|delta|"
                                                "change|improve(?:ment|d)?|gain|uplift|boost|vs")};
    static Pattern spread = {.source = WORD("err(?:or)?|std(?:.?dev)?|stdev|variance|noise|cv|"
                                            "efficiency|utili[sz]ation|[ar]tol")};
    static Pattern sign = {.source = "[%Δ±]|加速|提升|误差|差异|差值|对比"};
    static Pattern quotient = {
        .source = "(?:16|32|before|after|old|new)\\s*/\\s*(?:[a-z]+\\d\\d|before|after|old|new)"};
    return pattern_test(&comparison, heading) || pattern_test(&spread, heading) ||
           pattern_test(&sign, heading) || pattern_test(&quotient, heading);
}

char *heading_caption_unit(const char *caption)
{
    static Pattern stated = {.source =
                                 "(?:\\(|\\bin |(?:units?|单位)\\W*)" WORD(TIME_UNIT "|[GT]FLOPS")};
    return pattern_find(&stated, caption);
}
