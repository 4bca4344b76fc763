#include "postgres_programs.h"

#include "gemmwatch/error.h"

#include <glob.h>
#include <string.h>

/* The patterns end in "/initdb", and each has the major version in place of its star. */
static const char *const packaged_patterns[] = {"/usr/lib/postgresql/*/bin/initdb",
                                                "/usr/pgsql-*/bin/initdb"};

/* 0 when there is no cluster. */
static int64_t cluster_version(const char *cluster_dir)
{
    g_autofree char *path = g_build_filename(cluster_dir, "PG_VERSION", NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoll(text, NULL, 10) : 0;
}

static char *find_packaged(const char *pattern, int64_t wanted_version)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    const char *best = NULL;
    int64_t best_version = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        int64_t version = g_ascii_strtoll(found.gl_pathv[i] + strcspn(pattern, "*"), NULL, 10);
        if (wanted_version != 0 ? version == wanted_version : version > best_version) {
            best = found.gl_pathv[i];
            best_version = version;
        }
    }
    char *directory = best != NULL ? g_path_get_dirname(best) : NULL;
    globfree(&found);
    return directory;
}

char *postgres_programs_find(const char *cluster_dir, GError **error)
{
    const char *chosen = g_getenv("GEMMWATCH_POSTGRES_BIN");
    if (chosen != NULL && chosen[0] != '\0') {
        return g_canonicalize_filename(chosen, NULL);
    }
    int64_t version = cluster_version(cluster_dir);
    for (size_t i = 0; i < G_N_ELEMENTS(packaged_patterns); i++) {
        char *directory = find_packaged(packaged_patterns[i], version);
        if (directory != NULL) {
            return directory;
        }
    }
    g_autofree char *on_path = g_find_program_in_path("initdb");
    if (on_path != NULL) {
        return g_path_get_dirname(on_path);
    }

    g_autofree char *suffix = version != 0 ? g_strdup_printf("-%d", (int)version) : g_strdup("");
    error_set(error, ERROR_UNAVAILABLE,
              "PostgreSQL's server programs were not found; install the package postgresql%s, set "
              "GEMMWATCH_POSTGRES_BIN to their directory, or use --database URL",
              suffix);
    return NULL;
}
