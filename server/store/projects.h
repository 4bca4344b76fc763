/* The list of projects, and their members. Each `db` is the default project's. */
#ifndef SERVER_STORE_PROJECTS_H
#define SERVER_STORE_PROJECTS_H

#include "db/db.h"

typedef struct {
    int64_t id;
    char *name;
    bool is_private;
    char *created;
    bool is_alone;      /* the server has no other */
    char *member_scope; /* the widest that the names asked about have in it, or NULL */
} Project;

void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* The project of that name, if there is one, or all for NULL. `member_names` may be NULL. */
GPtrArray *projects_find(Db *db, const char *name, const GPtrArray *member_names, GError **error);
Project *projects_get(Db *db, const char *name, GError **error);

/* Within a transaction that has called db_lock_projects. These leave the project's schema alone. */
bool projects_insert(Db *db, const char *name, bool is_private, int64_t *id, GError **error);
bool projects_delete(Db *db, int64_t id, GError **error);

bool projects_set_private(Db *db, int64_t id, bool is_private, GError **error);

cJSON *members_list(Db *db, int64_t project_id, GError **error);
cJSON *members_save(Db *db, int64_t project_id, const char *name, const char *scope,
                    GError **error);
bool members_delete(Db *db, int64_t project_id, const char *name, GError **error);

#endif
