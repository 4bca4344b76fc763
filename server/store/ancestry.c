/* The part of runs.h that concerns which commit came from which. */
#include "runs.h"

#include "gemmwatch/commit.h"
#include "gemmwatch/text.h"

#include <string.h>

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

/* `commits` are sorted, so that those with the same first digits are neighbours. */
static char *print_by_stem(const GPtrArray *commits)
{
    g_autoptr(cJSON) stems = cJSON_CreateObject();
    cJSON *alike = NULL;
    for (guint i = 0; i < commits->len; i++) {
        const char *commit = commits->pdata[i];
        if (!commit_abbreviates(commit, commit)) {
            continue;
        }
        if (alike == NULL || !g_str_has_prefix(commit, alike->string)) {
            g_autofree char *stem = g_strndup(commit, COMMIT_ABBREVIATION_MIN);
            alike = cJSON_AddArrayToObject(stems, stem);
        }
        cJSON_AddItemToArray(alike, cJSON_CreateString(commit));
    }
    return json_print(stems);
}

static size_t shared_length(const GPtrArray *commits)
{
    size_t length = commits->len > 0 ? strlen(commits->pdata[0]) : 0;
    for (guint i = 1; i < commits->len; i++) {
        length = strlen(commits->pdata[i]) == length ? length : 0;
    }
    return length;
}

GHashTable *runs_find_ancestors(Db *db, const GPtrArray *runs, GError **error)
{
    g_autoptr(GPtrArray) commits = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        if (run->commit != NULL && g_hash_table_add(seen, run->commit)) {
            g_ptr_array_add(commits, run->commit);
        }
    }
    text_list_sort(commits);
    g_autofree char *by_stem = print_by_stem(commits);
    g_auto(DbParams) params = {0};
    db_bind_list(&params, commits);
    db_bind_text(&params, by_stem);
    db_bind_integer(&params, (int64_t)shared_length(commits));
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

bool runs_find_last_ancestor(Db *db, const RunFilter *filter, RunPosition *position, GError **error)
{
    const Run *run = filter->same_impl_and_device;
    g_autofree char *before_time = filter->before ? text_from_time(filter->before->time_us) : NULL;
    g_auto(DbParams) params = {0};
    db_bind_name(&params, run->commit);
    db_bind_name(&params, run->impl);
    db_bind_name(&params, run->device);
    db_bind_text(&params, filter->suite);
    if (filter->same_node != NULL) {
        db_bind_name(&params, filter->same_node->node);
    } else {
        db_bind_text(&params, NULL);
    }
    db_bind_list(&params, filter->branches);
    db_bind_bool(&params, filter->is_clean_only);
    db_bind_text(&params, before_time);
    db_bind_integer(&params, filter->before != NULL ? filter->before->id : 0);
    g_autoptr(DbRows) rows = db_query(db, "commit_last_measured", &params, error);
    if (rows != NULL && db_row_count(rows) > 0) {
        *position = (RunPosition){db_time_us((DbRow){rows, 0}, "time"),
                                  db_integer((DbRow){rows, 0}, "id") + 1};
    }
    return rows != NULL;
}
