#include "projects.h"

#include "gemmwatch/error.h"
#include "gemmwatch/project.h"
#include "gemmwatch/text.h"

/* Each is polled for background work, and an upgrade locks the tables of all at once. */
enum {
    PROJECTS_MAX = 100
};

void project_free(Project *project)
{
    g_free(project->name);
    g_free(project->created);
    g_free(project->member_scope);
    g_free(project);
}

GPtrArray *projects_find(Db *db, const char *name, const GPtrArray *member_names, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, name);
    db_bind_list(&params, member_names);
    g_autoptr(DbRows) rows = db_query(db, "project_find", &params, error);
    if (rows == NULL) {
        return NULL;
    }
    GPtrArray *projects = g_ptr_array_new_with_free_func((GDestroyNotify)project_free);
    for (DbRow row = {rows, 0}; row.position < db_row_count(rows); row.position++) {
        Project *project = g_new(Project, 1);
        *project = (Project){.id = db_integer(row, "id"),
                             .name = g_strdup(db_text(row, "name")),
                             .is_private = db_bool(row, "is_private"),
                             .created = g_strdup(db_text(row, "created")),
                             .is_alone = db_integer(row, "project_count") == 1,
                             .member_scope = g_strdup(db_text(row, "member_scope"))};
        g_ptr_array_add(projects, project);
    }
    return projects;
}

Project *projects_get(Db *db, const char *name, GError **error)
{
    g_autoptr(GPtrArray) found =
        project_check_name(name, error) ? projects_find(db, name, NULL, error) : NULL;
    bool exists = found != NULL && (found->len > 0 || error_fail(error, ERROR_NOT_FOUND,
                                                                 "there is no project %s", name));
    return exists ? g_ptr_array_steal_index(found, 0) : NULL;
}

bool projects_insert(Db *db, const char *name, bool is_private, int64_t *id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, name);
    db_bind_bool(&params, is_private);
    g_autoptr(DbRows) rows =
        project_check_name(name, error) ? db_query(db, "project_insert", &params, error) : NULL;
    if (rows == NULL) {
        return false;
    }
    if (db_row_count(rows) == 0) {
        return error_fail(error, ERROR_CONFLICT, "there is a project %s already", name);
    }
    *id = db_integer((DbRow){rows, 0}, "id");
    return db_integer((DbRow){rows, 0}, "earlier_count") < PROJECTS_MAX ||
           error_invalid(error, "a server holds at most %d projects", PROJECTS_MAX);
}

bool projects_delete(Db *db, int64_t id, GError **error)
{
    return db_execute_on_id(db, "project_delete", id, NULL, error);
}

bool projects_set_private(Db *db, int64_t id, bool is_private, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, id);
    db_bind_bool(&params, is_private);
    return db_execute(db, "project_update", &params, error);
}

cJSON *members_list(Db *db, int64_t project_id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, project_id);
    return db_query_json(db, "member_list", &params, error);
}

cJSON *members_save(Db *db, int64_t project_id, const char *name, const char *scope, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, project_id);
    db_bind_text(&params, name);
    db_bind_text(&params, scope);
    g_autoptr(cJSON) saved = db_query_json(db, "member_save", &params, error);
    return saved != NULL ? cJSON_DetachItemFromArray(saved, 0) : NULL;
}

bool members_delete(Db *db, int64_t project_id, const char *name, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_integer(&params, project_id);
    db_bind_text(&params, name);
    g_autoptr(cJSON) deleted = db_query_json(db, "member_delete", &params, error);
    g_autofree char *excerpt = text_excerpt(name);
    return deleted != NULL &&
           (deleted->child != NULL ||
            error_fail(error, ERROR_NOT_FOUND, "the project has no member %s", excerpt));
}
