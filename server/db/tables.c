#include "tables.h"

#include "gemmwatch/embedded.h"

extern const EmbeddedFile embedded_migrations[];

void tables_bind_created(DbParams *params, const char *kind)
{
    g_autofree char *pattern = g_strdup_printf(
        "\\b(?:CREATE [A-Z ]*?%s(?: IF NOT EXISTS)?|%s \\w+ RENAME TO) (\\w+)", kind, kind);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const EmbeddedFile *file = embedded_migrations; file->name != NULL; file++) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(regex, file->data, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_ptr_array_add(names, g_match_info_fetch(match, 1));
        }
    }
    db_bind_list(params, names);
}

DbRows *tables_list(Db *db, GError **error)
{
    g_auto(DbParams) params = {0};
    tables_bind_created(&params, "TABLE");
    return db_query(db, "transfer_tables", &params, error);
}

bool tables_is_server_wide(const char *name)
{
    static const char *const names[] = {"members", "projects", "server_audit", "tokens", NULL};
    return g_strv_contains(names, name);
}

char *tables_prefix(int64_t project_id)
{
    g_autofree char *schema = db_project_schema(project_id);
    return project_id == DEFAULT_PROJECT_ID ? g_strdup("") : g_strconcat(schema, ".", NULL);
}

char *tables_join_names(const DbRows *rows)
{
    GString *names = g_string_new(NULL);
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        g_string_append_printf(names, "%s%s", row.position > 0 ? ", " : "", db_text(row, "name"));
    }
    return g_string_free(names, FALSE);
}

bool tables_prepare(Db *db, GError **error)
{
    return db_run_script(db, db_statement("transfer_prepare"), "transfer_prepare", error);
}

bool tables_count(Db *db, TransferCounts *counts, GError **error)
{
    g_autoptr(DbRows) rows = db_query(db, "transfer_counts", NULL, error);
    if (rows != NULL) {
        counts->run_count += db_integer((DbRow){rows, 0}, "run_count");
        counts->result_count += db_integer((DbRow){rows, 0}, "result_count");
    }
    return rows != NULL;
}
