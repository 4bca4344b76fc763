#include "spec_words.h"

static const char *const type_words[PEAK_TYPE_COUNT] = {
    WORD("fp ?64|float64|double") "|双精度",
    WORD("fp ?32|float32|single[ -]precision") "|单精度",
    WORD("tf ?32|hf32|xf32"),
    WORD("fp ?16|float16|half") "|半精度",
    WORD("bf ?16|bfloat16"),
    WORD("(?:mx)?fp ?8|float8"),
    WORD("int ?8"),
    WORD("(?:mx|nv)?fp ?4"),
};

static const char *const level_words[LEVEL_KIND_COUNT] = {
    WORD("(?:between|across|inter)[ -]?racks?") "|柜间|跨柜",
    WORD("(?:between|across|inter|cross)[ -]?(?:nodes?|servers?|hosts?)|network|nic|roce|ib|"
         "infiniband|ethernet|scale-out") "|节点之?间|机间|跨机|跨节点|服务器间|网络|网卡",
    WORD("(?:between|inter)[ -]?(?:cards?|gpus?|npus?|devices?|chips?)|intra[ -]?node|nvlink|"
         "nvswitch|hccs|xgmi|pcie|scale-up|(?:card|gpu)-to-(?:card|gpu)") "|卡之?间|片间|机内|"
                                                                          "节点内",
    WORD("(?:between|inter)[ -]?dies?|die-to-die|d2d|sio") "|die ?之?间|卡内",
};

bool spec_says(const char *text, const char *pattern)
{
    return text != NULL && g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

guint spec_types_in(const char *words)
{
    guint types = 0;
    for (int type = 0; type < PEAK_TYPE_COUNT; type++) {
        types |= (guint)spec_says(words, type_words[type]) << type;
    }
    return types;
}

LevelKind spec_level_in(const char *words)
{
    LevelKind level = LEVEL_RACKS;
    while (level < LEVEL_NONE && !spec_says(words, level_words[level])) {
        level++;
    }
    return level;
}

bool spec_is_label(const char *words)
{
    return spec_types_in(words) != 0 || spec_level_in(words) != LEVEL_NONE ||
           spec_says(words,
                     MEMORY "|" BANDWIDTH "|" LINK "|" LATENCY "|" EFFICIENCY "|" STATIC_COST);
}
