/* The runs that a pair's test leaves, and the fleet's verdicts on them. */
#include "gemmwatch/pairs.h"

#include "gemmwatch/text.h"

enum {
    REASON_MAX_CHARACTERS = 250
};

bool pair_check_runs(const GPtrArray *runs, GError **error)
{
    const char *excuse = NULL;
    bool has_collective = false;
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        guint host_count = run->nodes->len > 0 ? run->nodes->len : run->node != NULL;
        if (host_count != 0 && host_count != 2 && run_count_checks(run, CHECK_FAILED) == 0) {
            return error_invalid(error, "the test ran on %u host%s, and not between two",
                                 host_count, host_count == 1 ? "" : "s");
        }
        if (run_count_unreached(run) > 0) {
            return error_invalid(error, "the test was killed before its end");
        }
        for (guint j = 0; j < run->results->len; j++) {
            const Result *result = run->results->pdata[j];
            bool is_skipped = result->check == CHECK_SKIPPED;
            excuse = excuse == NULL && is_skipped ? result->reason : excuse;
            has_collective |= !is_skipped && !case_is_gemm(&result->subject);
        }
    }
    return has_collective ||
           error_invalid(error, "the test measured no collective%s%s", excuse != NULL ? ": " : "",
                         excuse != NULL ? excuse : "");
}

void pair_name_run(Run *run, const char *first, const char *second)
{
    text_replace(&run->node, first);
    g_ptr_array_set_size(run->nodes, 0);
    g_ptr_array_add(run->nodes, g_strdup(first));
    g_ptr_array_add(run->nodes, g_strdup(second));
    run->device_index = DEVICE_INDEX_NONE;
}

Run *pair_failed_run(const char *first, const char *second, const char *reason)
{
    g_autofree char *printable = text_printable(reason);
    g_autofree char *start =
        g_utf8_substring(printable, 0, MIN(g_utf8_strlen(printable, -1), REASON_MAX_CHARACTERS));
    Result *result = result_new(case_new("collective"));
    result_set_check(result, CHECK_FAILED, start);
    Run *run = run_new();
    g_ptr_array_add(run->results, result);
    run->partial = true;
    pair_name_run(run, first, second);
    return run;
}

static char *name_of(const char *first, const char *second)
{
    return strcmp(first, second) < 0 ? g_strjoin("\n", first, second, NULL)
                                     : g_strjoin("\n", second, first, NULL);
}

void pairs_judge(GArray *pairs, const GPtrArray *names, const Fleet *fleet)
{
    g_autoptr(GHashTable) members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < fleet->pairs.members->len; i++) {
        Peer *member = fleet->pairs.members->pdata[i];
        g_hash_table_insert(
            members,
            name_of(fleet->names->pdata[member->ends[0]], fleet->names->pdata[member->ends[1]]),
            member);
    }
    for (guint i = 0; i < pairs->len; i++) {
        Pair *pair = &g_array_index(pairs, Pair, i);
        g_autofree char *name = name_of(names->pdata[pair->first], names->pdata[pair->second]);
        const Peer *member = g_hash_table_lookup(members, name);
        if (member != NULL && member->health >= HEALTH_SLOW) {
            pair->verdict = PAIR_BAD;
        } else {
            pair->verdict =
                member != NULL && member->health == HEALTH_HEALTHY ? PAIR_GOOD : PAIR_UNJUDGED;
        }
    }
}
