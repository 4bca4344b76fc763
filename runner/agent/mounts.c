#include "mounts.h"

#include "client/spool.h"
#include "gemmwatch/error.h"
#include "harness/worker.h"
#include "process/arguments.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define PROJECTS_DIRECTORY ".projects" /* which no recipe can be named */
#define FILE_SCHEME "file://"

/* After the system's own come the name services' sockets, and those of NVIDIA's daemons. */
static const char *const system_paths[] = {"/usr",
                                           "/bin",
                                           "/sbin",
                                           "/lib",
                                           "/lib32",
                                           "/lib64",
                                           "/etc",
                                           "/opt",
                                           "/sys",
                                           "/etc/resolv.conf",
                                           "/run/nscd",
                                           "/var/lib/sss/pipes",
                                           "/run/nvidia-persistenced",
                                           "/run/nvidia-fabricmanager"};

typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_HIDDEN,  /* unless the same path is also given to the project */
    ACCESS_PRIVATE, /* the agent's own, which no project may be given */
} Access;

typedef struct {
    char *path;
    char *real; /* with no symbolic link in it */
    Access access;
    const Project *owner; /* NULL if it is the same for all */
} Mount;

static void mount_clear(Mount *mount)
{
    g_free(mount->path);
    g_free(mount->real);
}

static GArray *mount_list_new(void)
{
    GArray *mounts = g_array_new(FALSE, FALSE, sizeof(Mount));
    g_array_set_clear_func(mounts, (GDestroyNotify)mount_clear);
    return mounts;
}

static const Mount *mount_at(const GArray *mounts, guint position)
{
    return &g_array_index(mounts, Mount, position);
}

static bool is_within(const char *path, const char *directory)
{
    size_t length = g_str_equal(directory, "/") ? 0 : strlen(directory);
    return strncmp(path, directory, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static bool holds(const Mount *outer, const Mount *inner)
{
    return is_within(inner->real, outer->real) || is_within(inner->path, outer->path);
}

static bool is_visible(const Mount *mount, const Project *project)
{
    return mount->access <= ACCESS_WRITE && (mount->owner == NULL || mount->owner == project);
}

static bool add(GArray *mounts, const char *path, Access access, const Project *owner,
                GError **error)
{
    char *real = realpath(path, NULL);
    if (real == NULL) {
        return error_invalid(error, "%s: %s", path, g_strerror(errno));
    }
    Mount mount = {g_canonicalize_filename(path, NULL), real, access, owner};
    g_array_append_val(mounts, mount);
    return true;
}

static bool add_each(GArray *mounts, char *const *paths, Access access, const Project *owner,
                     GError **error)
{
    while (*paths != NULL && add(mounts, *paths, access, owner, error)) {
        paths++;
    }
    return *paths == NULL;
}

static void add_beside(GArray *mounts, const char *file, const char *name, Access access)
{
    g_autofree char *directory = g_path_get_dirname(file);
    g_autofree char *path = g_build_filename(directory, name, NULL);
    add(mounts, path, access, NULL, NULL);
}

static void add_system(GArray *mounts, const AgentConfig *config)
{
    for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++) {
        add(mounts, system_paths[i], ACCESS_READ, NULL, NULL);
    }
    g_autofree char *program = worker_program();
    add(mounts, program, ACCESS_READ, NULL, NULL);
    add_beside(mounts, program, "backends", ACCESS_READ);
    add_beside(mounts, program, "lib", ACCESS_READ);
    add_beside(mounts, program, "../lib/gemmwatch", ACCESS_READ);
    for (char **backend = config->backends; *backend != NULL; backend++) {
        if (strchr(*backend, '/') != NULL) {
            add(mounts, *backend, ACCESS_READ, NULL, NULL);
        }
    }
}

/* A cover on the configuration's file alone would come off when an editor replaces that file. */
static void add_private(GArray *mounts, const AgentConfig *config)
{
    g_autofree char *spool = spool_directory();
    g_autofree char *spools = g_path_get_dirname(spool);
    g_autofree char *settings = g_build_filename(g_get_user_config_dir(), "gemmwatch", NULL);
    g_autofree char *real_config = realpath(config->path, NULL);
    g_mkdir_with_parents(spools, 0700);
    add(mounts, spools, ACCESS_PRIVATE, NULL, NULL);
    add(mounts, settings, ACCESS_PRIVATE, NULL, NULL);
    add(mounts, "/etc/gemmwatch", ACCESS_PRIVATE, NULL, NULL);
    if (real_config != NULL) {
        add(mounts, real_config, ACCESS_PRIVATE, NULL, NULL);
        add_beside(mounts, real_config, ".", ACCESS_PRIVATE);
    }
    add_beside(mounts, config->work_dir, ".", ACCESS_PRIVATE);
    add(mounts, g_get_home_dir(), ACCESS_HIDDEN, NULL, NULL);
}

char *mounts_home(const AgentConfig *config, const Project *project)
{
    return g_build_filename(config->work_dir, PROJECTS_DIRECTORY, project->name, NULL);
}

static bool add_project(GArray *mounts, const AgentConfig *config, const Project *project,
                        GError **error)
{
    g_autofree char *home = mounts_home(config, project);
    bool is_sound = (g_mkdir_with_parents(home, 0700) == 0 ||
                     error_invalid(error, "could not make %s: %s", home, g_strerror(errno))) &&
                    add(mounts, home, ACCESS_WRITE, project, error) &&
                    add_each(mounts, project->read, ACCESS_READ, project, error) &&
                    add_each(mounts, project->write, ACCESS_WRITE, project, error);
    for (guint i = 0; is_sound && i < project->recipes->len; i++) {
        const Recipe *recipe = project->recipes->pdata[i];
        const char *repository = recipe->repository != NULL ? recipe->repository : "";
        repository += g_str_has_prefix(repository, FILE_SCHEME) ? strlen(FILE_SCHEME) : 0;
        is_sound = (repository[0] != '/' || add(mounts, repository, ACCESS_READ, project, error)) &&
                   (recipe->directory == NULL ||
                    add(mounts, recipe->directory, ACCESS_WRITE, project, error));
    }
    return is_sound || error_prefix(error, "projects.%s: ", project->name);
}

/* A job could put a link to anywhere in the place of a path within what it can write. */
static void drop_covered(GArray *mounts)
{
    for (guint inner = mounts->len; inner-- > 0;) {
        for (guint i = 0; i < mounts->len; i++) {
            const Mount *outer = mount_at(mounts, i);
            if (i != inner && outer->access == ACCESS_WRITE &&
                outer->owner == mount_at(mounts, inner)->owner &&
                holds(outer, mount_at(mounts, inner))) {
                g_array_remove_index(mounts, inner);
                break;
            }
        }
    }
}

static bool check_pair(const Mount *given, const Mount *other, GError **error)
{
    if (given->access == ACCESS_WRITE && other->access != ACCESS_HIDDEN && holds(given, other)) {
        return error_invalid(error,
                             "projects.%s: its jobs could write in %s, and %s is %s%s; give the "
                             "project a directory of its own",
                             given->owner->name, given->path, other->path,
                             other->owner != NULL ? "named by the project " : "used by the agent",
                             other->owner != NULL ? other->owner->name : "");
    }
    return given->access != ACCESS_READ || other->access != ACCESS_PRIVATE ||
           !g_str_equal(given->real, other->real) ||
           error_invalid(error,
                         "jobs could read %s, which has the agent's configuration, spool or "
                         "checkouts; move those to a directory of their own",
                         given->path);
}

static GArray *find_all(const AgentConfig *config, GError **error)
{
    g_autoptr(GArray) mounts = mount_list_new();
    add_system(mounts, config);
    bool is_sound =
        add_each(mounts, config->read, ACCESS_READ, NULL, error) || error_prefix(error, "read: ");
    for (guint i = 0; is_sound && i < config->projects->len; i++) {
        is_sound = add_project(mounts, config, config->projects->pdata[i], error);
    }
    add_private(mounts, config);
    drop_covered(mounts);
    for (guint i = 0; is_sound && i < mounts->len; i++) {
        for (guint j = 0; is_sound && j < mounts->len; j++) {
            is_sound = i == j || check_pair(mount_at(mounts, i), mount_at(mounts, j), error);
        }
    }
    return is_sound ? g_steal_pointer(&mounts) : NULL;
}

static bool is_given(const GArray *all, const Project *project, const char *real)
{
    for (guint i = 0; i < all->len; i++) {
        if (is_visible(mount_at(all, i), project) && g_str_equal(mount_at(all, i)->real, real)) {
            return true;
        }
    }
    return false;
}

/* A link that the sandbox has already needs only its target. */
static const char *place_for(const GArray *all, const Project *project, const Mount *mount)
{
    for (guint i = 0; i < all->len; i++) {
        const Mount *outer = mount_at(all, i);
        if (is_visible(outer, project) && is_within(mount->path, outer->path) &&
            !g_str_equal(mount->path, outer->path)) {
            return mount->real;
        }
    }
    return mount->path;
}

/* Adds it, and a cover for whatever lies within it and is not the project's. */
static void add_with_covers(GArray *own, const GArray *all, const Project *project,
                            const Mount *given)
{
    const char *place = place_for(all, project, given);
    Mount mount = {g_strdup(place), g_strdup(given->real), given->access, project};
    g_array_append_val(own, mount);
    for (guint i = 0; i < all->len; i++) {
        const char *real = mount_at(all, i)->real;
        if (is_within(real, given->real) && !is_given(all, project, real)) {
            Mount cover = {g_build_filename(place, real + strlen(given->real), NULL),
                           g_strdup(real), ACCESS_HIDDEN, project};
            g_array_append_val(own, cover);
        }
    }
}

static int by_path(gconstpointer left, gconstpointer right)
{
    return strcmp(((const Mount *)left)->path, ((const Mount *)right)->path);
}

/* A cover within a cover would show the name of what it hides. */
static bool is_covered(const GArray *sorted, guint position)
{
    for (guint i = position; i-- > 0;) {
        if (is_within(mount_at(sorted, position)->path, mount_at(sorted, i)->path)) {
            return mount_at(sorted, i)->access == ACCESS_HIDDEN;
        }
    }
    return false;
}

bool mounts_add(const AgentConfig *config, const Project *project, GStrvBuilder *arguments,
                GError **error)
{
    g_autoptr(GArray) all = find_all(config, error);
    if (all == NULL) {
        return false;
    }
    g_autoptr(GArray) own = mount_list_new();
    for (guint i = 0; i < all->len; i++) {
        if (is_visible(mount_at(all, i), project)) {
            add_with_covers(own, all, project, mount_at(all, i));
        }
    }
    g_array_sort(own, by_path);
    for (guint i = 0; i < own->len; i++) {
        const Mount *mount = mount_at(own, i);
        if (mount->access != ACCESS_HIDDEN) {
            arguments_add(arguments, mount->access == ACCESS_READ ? "--ro-bind-try" : "--dev-bind",
                          mount->real, mount->path);
        } else if (!is_covered(own, i) && g_file_test(mount->real, G_FILE_TEST_IS_DIR)) {
            arguments_add(arguments, "--tmpfs", mount->path);
        } else if (!is_covered(own, i)) {
            arguments_add(arguments, "--ro-bind", "/dev/null", mount->path);
        }
    }
    return true;
}
