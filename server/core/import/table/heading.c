/* What the words of a heading say about its column. */
#include "table.h"

#include "gemmwatch/units.h"

#include <string.h>

/* An underscore parts words too, and so does the change from Latin to Chinese. */
#define WORD(words) "(?<![a-z0-9])(" words ")(?![a-z0-9])"
#define TIME_UNIT "[mun\u00b5\u03bc]s(?:ec)?|(?:milli|micro|nano)?seconds|secs?"
#define RATE_UNIT                                                                                  \
    "(?:bus )?[MGT]i?B/s|[MGTP]FLOPS?(?:/s)?|[GT]OPS|(?!time|latency)[a-z]+/s(?:ec)?|[fq]ps"
#define UNIT WORD(RATE_UNIT "|" TIME_UNIT "|(?<=[(\\[\uff08/_])s")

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

static const char *take_pass(GString *heading)
{
    static Pattern forward = {.source = WORD("forward|fwd") "|\u524d\u5411"};
    static Pattern backward = {.source = WORD("backward|bwd") "|\u53cd\u5411"};
    bool is_forward = pattern_test(&forward, heading->str);
    if (is_forward == pattern_test(&backward, heading->str)) {
        return NULL;
    }
    take_all(is_forward ? &forward : &backward, heading);
    return pass_name(is_forward ? PASS_FWD : PASS_BWD);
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
                 "throughput|bandwidth|bw|algbw|speed|value") "|(?:\u8fd0\u884c|\u5e73\u5747)?(?:"
                                                              "\u8017\u65f6|\u65f6\u95f4|"
                                                              "\u65f6\u5ef6)|\u6027\u80fd"};
    static Pattern version = {
        .source = WORD("before|after|default|tuned|baseline|base|candidate|old|new|main|master|"
                       "develop|pr|ours|orig(?:inal)?|optimi[sz]ed") "|(?:\u4f18\u5316|"
                                                                     "\u4fee\u6539)[\u524d\u540e]"};
    static Pattern leftovers = {
        .source = "[(\\[\uff08][\\s/]*(?:in|op|it|iter)?\\s*[])\uff09]|\\bin\\s*$"};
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

bool heading_is_derived(const char *heading)
{
    static Pattern derived =
        {.source = WORD(
             "speed.?ups?|slowdown|ratio|diff(?:erence)?|delta|change|improve(?:ment|d)?|gain|"
             "uplift|boost|"
             "vs|err(?:or)?|std(?:.?dev)?|stdev|variance|noise|cv|efficiency|utili[sz]ation|[ar]"
             "tol") "|[%\u0394\u00b1]|\u52a0\u901f|\u63d0\u5347|\u8bef\u5dee|\u5dee\u5f02|"
                    "\u5dee\u503c|\u5bf9\u6bd4|"
                    "(?:16|32|before|after|old|new)\\s*/\\s*(?:[a-z]+\\d\\d|before|after|old|new)"};
    return pattern_test(&derived, heading);
}

char *heading_caption_unit(const char *caption)
{
    static Pattern stated = {
        .source = "(?:\\(|\\bin |(?:units?|\u5355\u4f4d)\\W*)" WORD(TIME_UNIT "|[GT]FLOPS")};
    return pattern_find(&stated, caption);
}
