#include "runs.h"

#include "digest.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "results.h"

#include <inttypes.h>
#include <string.h>

enum {
    PLACES_MAX = 100
};

static void bind_commit(DbParams *params, const char *commit)
{
    g_autoptr(GPtrArray) abbreviations = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *pattern = NULL;
    for (size_t length = 1; commit != NULL && length <= strlen(commit); length++) {
        g_autofree char *prefix = g_strndup(commit, length);
        if (commit_abbreviates(prefix, commit)) {
            g_ptr_array_add(abbreviations, g_steal_pointer(&prefix));
        }
    }
    if (commit != NULL && commit_abbreviates(commit, commit)) {
        pattern = g_strconcat(commit, "%", NULL);
    }
    db_bind_text(params, commit);
    db_bind_list(params, abbreviations);
    db_bind_text(params, pattern);
}

static void bind_env(DbParams *params, const Selector *selector)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (guint i = 0; i < selector->terms->len; i++) {
        const Term *term = &g_array_index(selector->terms, Term, i);
        if (term->kind == TERM_ENV) {
            g_ptr_array_add(names, term->name);
            g_ptr_array_add(values, term->value);
        }
    }
    db_bind_list(params, names->len > 0 ? names : NULL);
    db_bind_list(params, values);
}

static void bind_selector(DbParams *params, const Selector *selector)
{
    static const char *const text_fields[] = {"key", "suite", "impl", "device", "node", "branch"};
    db_bind_text(params, selector_value(selector, TERM_RUN_ID, "run"));
    for (size_t i = 0; i < G_N_ELEMENTS(text_fields); i++) {
        db_bind_text(params, selector_value(selector, TERM_RUN_TEXT, text_fields[i]));
    }
    db_bind_text(params, selector_value(selector, TERM_DEVICE_INDEX, "device_index"));
    bind_commit(params, selector_value(selector, TERM_RUN_TEXT, "commit"));
    bind_env(params, selector);
}

static void bind_same_as(DbParams *params, const Run *run, const char *field)
{
    if (run != NULL) {
        db_bind_name(params, run_text(run, run_text_field_find(field)));
    } else {
        db_bind_text(params, NULL);
    }
}

static void bind_filter(DbParams *params, const RunFilter *filter)
{
    g_autoptr(Selector) everything = selector_parse(NULL, NULL);
    bind_selector(params, filter->selector != NULL ? filter->selector : everything);
    db_bind_text(params, filter->suite);
    bind_same_as(params, filter->same_impl_and_device, "impl");
    if (filter->device != NULL) {
        db_bind_text(params, filter->device);
    } else {
        bind_same_as(params, filter->same_impl_and_device, "device");
    }
    bind_same_as(params, filter->same_node, "node");
    db_bind_list(params, filter->branches);
    const Run *code = filter->same_code;
    db_bind_text(params, code != NULL && !code->dirty ? code->commit : NULL);
    if (code != NULL) {
        db_bind_name(params, code->rerun_of != NULL ? code->rerun_of : code->key);
    } else {
        db_bind_text(params, NULL);
    }
    db_bind_bool(params, filter->is_clean_only);
    db_bind_bool(params, filter->skips_reruns);
    g_autofree char *before_time = filter->before ? text_from_time(filter->before->time_us) : NULL;
    db_bind_text(params, before_time);
    db_bind_integer(params, filter->before != NULL ? filter->before->id : 0);
    db_bind_list(params, filter->other_than_outlines);
}

static void read_names(DbRow row, const char *column, GPtrArray *names)
{
    g_autoptr(cJSON) list = cJSON_Parse(db_text(row, column));
    const cJSON *name = NULL;
    cJSON_ArrayForEach (name, list) {
        g_ptr_array_add(names, g_strdup(name->valuestring));
    }
}

static Run *read_run(DbRow row)
{
    Run *run = run_new();
    run->id = db_integer(row, "id");
    for (const RunTextField *field = run_text_fields; field->name != NULL; field++) {
        text_replace(run_text_slot(run, field), db_text(row, field->name));
    }
    read_names(row, "nodes", run->nodes);
    read_names(row, "ancestry", run->ancestry);
    run->device_index = db_integer(row, "device_index");
    fields_load(&run->env, db_text(row, "env"));
    run->dirty = db_bool(row, "dirty");
    run->time_us = db_time_us(row, "time");
    for (Origin origin = 0; origin_names[origin] != NULL; origin++) {
        if (g_str_equal(origin_names[origin], db_text(row, "origin"))) {
            run->origin = origin;
        }
    }
    return run;
}

static void listing_clear(gpointer data)
{
    RunListing *listing = data;
    run_unref(listing->run);
    g_free(listing->outline);
}

GArray *runs_find(Db *db, const RunFilter *filter, int64_t limit, GError **error)
{
    g_auto(DbParams) params = {0};
    bind_filter(&params, filter);
    db_bind_integer(&params, limit);
    g_autoptr(DbRows) rows = db_query(db, "run_find", &params, error);
    if (rows == NULL) {
        return NULL;
    }
    GArray *listings = g_array_new(FALSE, FALSE, sizeof(RunListing));
    g_array_set_clear_func(listings, listing_clear);
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        RunListing listing = {read_run(row), db_time_us(row, "received"),
                              db_integer(row, "result_count"), db_integer(row, "failed_count"),
                              g_strdup(db_text(row, "outline"))};
        g_array_append_val(listings, listing);
    }
    return listings;
}

static bool fail_no_such_run(int64_t id, GError **error)
{
    return error_fail(error, ERROR_NOT_FOUND, "there is no run %" PRId64, id);
}

Run *runs_load_header(Db *db, int64_t id, GError **error)
{
    g_autofree char *text = g_strdup_printf("run:%" PRId64, id);
    g_autoptr(Selector) selector = selector_parse(text, NULL);
    g_autoptr(GArray) found = runs_find(db, &(RunFilter){.selector = selector}, 1, error);
    if (found == NULL || (found->len == 0 && !fail_no_such_run(id, error))) {
        return NULL;
    }
    return run_ref(g_array_index(found, RunListing, 0).run);
}

Run *runs_load(Db *db, int64_t id, GError **error)
{
    g_autoptr(Run) run = runs_load_header(db, id, error);
    return run != NULL && results_load(db, run, error) ? g_steal_pointer(&run) : NULL;
}

static char *outline_of(const Run *run)
{
    g_autoptr(GChecksum) digest = digest_new();
    for (guint i = 0; i < run->results->len; i++) {
        const Result *result = run->results->pdata[i];
        g_autofree char *key = case_key(&result->subject);
        g_autofree char *tags = fields_print(&result->tags);
        digest_add(digest, key);
        digest_add(digest, result->config);
        digest_add(digest, result->label);
        digest_add(digest, tags);
    }
    return digest_finish(digest);
}

static bool find_by_identity(Db *db, const char *identity, int64_t *id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, identity);
    g_autoptr(DbRows) rows = db_query(db, "run_by_identity", &params, error);
    if (rows == NULL) {
        return false;
    }
    if (db_row_count(rows) == 0) {
        return error_fail(error, ERROR_UNAVAILABLE, "this run was just being deleted; try again");
    }
    *id = db_integer((DbRow){rows, 0}, "id");
    return true;
}

bool runs_insert(Db *db, Run *run, const char *identity, int64_t *existing_id, GError **error)
{
    g_autofree char *env = fields_print(&run->env);
    g_autofree char *outline = outline_of(run);
    g_auto(DbParams) params = {0};
    for (const RunTextField *field = run_text_fields; field->name != NULL; field++) {
        db_bind_name(&params, run_text(run, field));
    }
    db_bind_text(&params, identity);
    db_bind_list(&params, run->nodes);
    db_bind_list(&params, run->ancestry);
    db_bind_integer(&params, run->device_index);
    db_bind_text(&params, env);
    db_bind_bool(&params, run->dirty);
    db_bind_time(&params, run->time_us);
    db_bind_text(&params, origin_names[run->origin]);
    db_bind_integer(&params, run->results->len);
    db_bind_integer(&params, (int64_t)run_count_checks(run, CHECK_FAILED));
    db_bind_text(&params, outline);

    *existing_id = 0;
    g_autoptr(DbRows) rows = db_query(db, "run_insert", &params, error);
    if (rows == NULL) {
        return false;
    }
    if (db_row_count(rows) == 0) {
        return find_by_identity(db, identity, existing_id, error);
    }
    run->id = db_integer((DbRow){rows, 0}, "id");
    return true;
}

bool runs_record_ancestry(Db *db, const Run *run, GError **error)
{
    if (run->commit == NULL || run->ancestry->len == 0) {
        return true;
    }
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    g_ptr_array_add(line, run->commit);
    g_ptr_array_extend(line, run->ancestry, NULL, NULL);
    g_auto(DbParams) params = {0};
    db_bind_list(&params, line);
    return db_execute(db, "commit_insert", &params, error);
}

GHashTable *runs_find_ancestors(Db *db, const GPtrArray *runs, GError **error)
{
    g_autoptr(GPtrArray) commits = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        if (run->commit != NULL) {
            g_ptr_array_add(commits, run->commit);
        }
    }
    g_auto(DbParams) params = {0};
    db_bind_list(&params, commits);
    g_autoptr(DbRows) rows = db_query(db, "commit_ancestors", &params, error);
    if (rows == NULL) {
        return NULL;
    }
    GHashTable *ancestors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_hash_table_insert(ancestors, g_strdup(db_text(row, "commit")),
                            g_strdup(db_text(row, "ancestor")));
    }
    return ancestors;
}

bool runs_find_last_ancestor(Db *db, const Run *run, RunPosition *position, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_name(&params, run->commit);
    db_bind_name(&params, run->impl);
    db_bind_name(&params, run->device);
    g_autoptr(DbRows) rows = db_query(db, "commit_last_measured", &params, error);
    if (rows != NULL && db_row_count(rows) > 0) {
        *position = (RunPosition){db_time_us((DbRow){rows, 0}, "time"),
                                  db_integer((DbRow){rows, 0}, "id") + 1};
    }
    return rows != NULL;
}

bool runs_delete(Db *db, int64_t id, GError **error)
{
    bool was_found = false;
    return db_execute_on_id(db, "run_delete", id, &was_found, error) &&
           (was_found || fail_no_such_run(id, error));
}

bool runs_list_places(Db *db, const char *suite, GArray *available, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, suite);
    db_bind_integer(&params, PLACES_MAX);
    g_autoptr(DbRows) rows = db_query(db, "run_places", &params, error);
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        Available place = {g_strdup(db_text(row, "impl")), g_strdup(db_text(row, "device")),
                           db_integer(row, "id")};
        g_array_append_val(available, place);
    }
    return rows != NULL;
}

bool runs_count_by_suite(Db *db, Fields *counts, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, "run_suites", NULL, error);
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        fields_set_number(counts, db_text(row, "suite"), (double)db_integer(row, "run_count"));
    }
    return rows != NULL;
}
