/* A schema for each project, so that no statement needs a filter that it could forget. */
#include "connection.h"

#include <inttypes.h>

enum {
    FIRST_VERSION_WITH_PROJECTS = 10
};

char *db_project_schema(int64_t project_id)
{
    return g_strdup_printf("gemmwatch_%" PRId64, project_id);
}

/* The path has nothing else, so that a table that is missing is not looked for in `default`. */
char *project_entry_script(int64_t project_id)
{
    g_autofree char *schema = db_project_schema(project_id);
    return g_strconcat("SET LOCAL search_path TO ",
                       project_id == DEFAULT_PROJECT_ID ? "DEFAULT" : schema, NULL);
}

bool db_enter_project(Db *db, int64_t project_id, GError **error)
{
    g_autofree char *script = project_entry_script(project_id);
    return db_run_script(db, script, "enter the project", error);
}

bool project_create_schema(Db *db, int64_t project_id, int64_t version, GError **error)
{
    g_autofree char *schema = db_project_schema(project_id);
    g_autofree char *script = g_strconcat("CREATE SCHEMA ", schema, NULL);
    int64_t empty_version = 0;
    return db_run_script(db, script, "make the project's schema", error) &&
           db_enter_project(db, project_id, error) && schema_lock(db, &empty_version, error) &&
           schema_advance(db, empty_version, version, error);
}

bool project_offset_ids(Db *db, int64_t project_id, GError **error)
{
    return db_execute_on_id(db, "project_offset_ids", project_id, NULL, error);
}

GArray *project_list_ids(Db *db, int64_t version, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    int64_t id = DEFAULT_PROJECT_ID;
    g_array_append_val(ids, id);
    if (version < FIRST_VERSION_WITH_PROJECTS) {
        return g_steal_pointer(&ids);
    }
    g_autoptr(DbRows) rows = db_query(db, "project_other_ids", NULL, error);
    for (DbRow row = {rows, 0}; rows != NULL && row.position < db_row_count(rows); row.position++) {
        id = db_integer(row, "id");
        g_array_append_val(ids, id);
    }
    return rows != NULL ? g_steal_pointer(&ids) : NULL;
}

/* A server that is older than the database would build a project that no upgrade completes. */
bool db_lock_projects(Db *db, GError **error)
{
    int64_t version = 0;
    return schema_lock(db, &version, error) && schema_check_version("the database", version, error);
}

bool db_build_project(Db *db, int64_t project_id, GError **error)
{
    return project_create_schema(db, project_id, schema_newest_version(), error) &&
           project_offset_ids(db, project_id, error) &&
           db_enter_project(db, DEFAULT_PROJECT_ID, error);
}

bool db_drop_project(Db *db, int64_t project_id, GError **error)
{
    g_autofree char *schema = db_project_schema(project_id);
    g_autofree char *script = g_strconcat("DROP SCHEMA ", schema, " CASCADE", NULL);
    return db_run_script(db, script, "delete the project", error);
}

int64_t db_project_id(const Db *db)
{
    return db->project_id;
}
