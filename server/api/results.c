/* /api/results: a first walk through the selection finds the columns, and a second sends the rows.
 */
#include "handlers.h"

#include "gemmwatch/flat.h"
#include "monitor/log.h"
#include "service/result_walk.h"

enum {
    PIECE_BYTES = 65536,
    PIECE_STEPS = 1000,
    OUTLINES_MAX = 10000,
};

typedef struct {
    DbPool *pool;
    RunRange range;
    FlatFormat format;
    FlatTable *table;
    ResultWalk *walk;
    bool is_sending;

    /* Runs of one outline have the same cases and tags, so the first walk reads only one of them.
     */
    GHashTable *outlines;
    GHashTable *selected_outlines;
    GPtrArray *unmet_params; /* names in the selector that no result has had so far */
} Download;

static void download_free(void *data)
{
    Download *download = data;
    g_clear_pointer(&download->walk, result_walk_free);
    g_clear_pointer(&download->table, flat_free);
    g_clear_pointer(&download->range.selector, selector_free);
    g_hash_table_unref(download->selected_outlines);
    g_hash_table_unref(download->outlines);
    g_ptr_array_unref(download->unmet_params);
    g_free(download);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Download, download_free)

static bool is_selected(const Download *download, const Result *result)
{
    const Selector *selector = download->range.selector;
    return selector_matches_result(selector, result) &&
           selector_matches_case(selector, &result->subject, result->label);
}

static bool survey_run(Download *download, const RunListing *listing, GError **error)
{
    if (!g_hash_table_contains(download->outlines, listing->outline)) {
        return true;
    }
    result_walk_skip_run(download->walk);
    return !g_hash_table_contains(download->selected_outlines, listing->outline) ||
           flat_add_columns(download->table, listing->run, &(Result){0}, error);
}

/* Only once it has given a result: a run that has just been deleted says nothing of its like. */
static char *remember_outline(Download *download, const char *outline)
{
    char *kept = g_hash_table_lookup(download->outlines, outline);
    if (kept == NULL && g_hash_table_size(download->outlines) < OUTLINES_MAX) {
        kept = g_strdup(outline);
        g_hash_table_add(download->outlines, kept);
    }
    return kept;
}

static bool survey_result(Download *download, const WalkStep *step, GError **error)
{
    for (guint i = download->unmet_params->len; i-- > 0;) {
        if (case_param_or_default(&step->result->subject, download->unmet_params->pdata[i]) !=
            NULL) {
            g_ptr_array_remove_index(download->unmet_params, i);
        }
    }
    char *outline = remember_outline(download, step->listing->outline);
    if (!is_selected(download, step->result)) {
        return true;
    }
    if (outline != NULL) {
        g_hash_table_add(download->selected_outlines, outline);
    }
    return flat_add_columns(download->table, step->listing->run, step->result, error);
}

/* Any unknown name is a parameter's, so a misspelt one would otherwise just select nothing. */
static bool check_params_were_met(const Download *download, GError **error)
{
    if (download->unmet_params->len == 0 || g_hash_table_size(download->outlines) == 0) {
        return true;
    }
    g_autofree char *excerpt = text_excerpt(download->unmet_params->pdata[0]);
    return error_invalid(error,
                         "no result of these runs has a parameter \"%s\"; the other fields are "
                         "run, key, suite, impl, device, device_index, node, commit, branch, "
                         "env.NAME, config, tag.NAME, op, metric and label",
                         excerpt);
}

static bool survey(Download *download, const WalkStep *step, GString *out, GError **error)
{
    bool needs_more = download->format == FLAT_CSV || download->unmet_params->len > 0;
    if (needs_more && !step->is_done) {
        return step->listing == NULL ||
               (step->result != NULL ? survey_result(download, step, error)
                                     : survey_run(download, step->listing, error));
    }
    if (!check_params_were_met(download, error)) {
        return false;
    }

    /* The run at which a survey stopped early may yet have selected results. */
    if (!step->is_done) {
        g_hash_table_remove_all(download->selected_outlines);
        g_hash_table_remove_all(download->outlines);
    }
    result_walk_free(download->walk);
    download->walk = result_walk_new(download->pool, &download->range);
    download->is_sending = true;
    flat_write_header(download->table, out);
    return true;
}

static bool send_row(Download *download, const WalkStep *step, GString *out, GError **error)
{
    if (step->result != NULL) {
        return !is_selected(download, step->result) ||
               flat_write_row(download->table, step->listing->run, step->result, step->profile, out,
                              error);
    }
    if (step->listing != NULL &&
        g_hash_table_contains(download->outlines, step->listing->outline) &&
        !g_hash_table_contains(download->selected_outlines, step->listing->outline)) {
        result_walk_skip_run(download->walk);
    }
    return true;
}

static bool take_step(Download *download, GString *out, bool *is_done, GError **error)
{
    WalkStep step;
    if (!result_walk_step(download->walk, &step, error)) {
        return false;
    }
    *is_done = download->is_sending && step.is_done;
    return download->is_sending ? send_row(download, &step, out, error)
                                : survey(download, &step, out, error);
}

static bool download_read(void *data, GString *out, bool *is_done, GError **error)
{
    for (int i = 0; i < PIECE_STEPS && out->len < PIECE_BYTES && !*is_done; i++) {
        if (!take_step(data, out, is_done, error)) {
            g_autofree char *reason = log_without_secrets((*error)->message);
            flat_write_break(out, false, reason);
            return false;
        }
    }
    return true;
}

static bool read_format(Download *download, const char *name, GError **error)
{
    download->format = g_str_equal(name, "jsonl") ? FLAT_JSON_LINES : FLAT_CSV;
    return download->format == FLAT_JSON_LINES || g_str_equal(name, "csv") ||
           error_invalid(error, "format: must be csv or jsonl");
}

static bool read_query_field(Download *download, const Field *field, GError **error)
{
    RunRange *range = &download->range;
    if (g_str_equal(field->name, "format")) {
        return read_format(download, field->text, error);
    }
    if (g_str_equal(field->name, "limit")) {
        return text_to_integer(field->text, 1, G_MAXINT64, &range->run_limit) ||
               error_invalid(error, "limit: must be a whole number of runs, from 1");
    }
    return g_str_equal(field->name, "select") || g_str_equal(field->name, "since") ||
           selector_add(range->selector, field->name, field->text, error);
}

static bool read_query(Download *download, const HttpRequest *request, GError **error)
{
    Selector *selector = selector_parse(request_query(request, "select"), error);
    download->range =
        (RunRange){.selector = selector, .since_us = RUN_TIME_NONE, .run_limit = G_MAXINT64};
    if (selector == NULL) {
        return error_prefix(error, "select: ");
    }
    if (selector->is_reference) {
        return error_invalid(error, "select: a suite's reference is part of its definition, and "
                                    "not a stored run; /api/suites/NAME has it");
    }
    if (!request_time(request, "since", &download->range.since_us, error)) {
        return false;
    }
    for (size_t i = 0; i < request->query.count; i++) {
        if (!read_query_field(download, request->query.items[i], error)) {
            return false;
        }
    }
    for (guint i = 0; i < selector->terms->len; i++) {
        const Term *term = &g_array_index(selector->terms, Term, i);
        if (term->kind == TERM_PARAM) {
            g_ptr_array_add(download->unmet_params, term->name);
        }
    }
    return true;
}

bool results_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(Download) download = g_new0(Download, 1);
    download->pool = request_pool(request);
    download->outlines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    download->selected_outlines = g_hash_table_new(g_str_hash, g_str_equal);
    download->unmet_params = g_ptr_array_new();
    g_autoptr(Db) db =
        read_query(download, request, error) ? db_acquire(download->pool, error) : NULL;
    if (db == NULL || !runs_last_id(db, &download->range.last_run_id, error)) {
        return false;
    }
    download->table = flat_new(download->format);
    download->walk = result_walk_new(download->pool, &download->range);
    response->content_type =
        download->format == FLAT_CSV ? "text/csv; charset=utf-8" : "application/x-ndjson";
    response->stream = (HttpStream){g_steal_pointer(&download), download_read, download_free};
    return true;
}
