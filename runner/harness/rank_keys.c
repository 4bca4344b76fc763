#include "rank_keys.h"

#include "gemmwatch/error.h"
#include "gemmwatch/token_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Whoever poses as rank 0 is sent proofs, from which a short key could be guessed. */
enum {
    KEY_MIN_BYTES = 24,
    KEY_MAX_BYTES = 256,
};

/* One that another user made, or can read, is no secret. */
static char *read_key(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return NULL;
    }
    struct stat status;
    char key[KEY_MAX_BYTES + 1] = "";
    bool is_read = fstat(file, &status) == 0 && status.st_uid == geteuid() &&
                   (status.st_mode & (S_IRWXG | S_IRWXO)) == 0 &&
                   read(file, key, KEY_MAX_BYTES) > 0;
    close(file);
    return is_read && strlen(g_strstrip(key)) >= KEY_MIN_BYTES ? g_strdup(key) : NULL;
}

/* All ranks get here at once. Only the first link succeeds, also on NFS, and all read its key. */
static char *read_or_create_key(const char *path)
{
    char *saved = read_key(path);
    g_autofree char *key = saved == NULL ? token_generate(NULL) : NULL;
    if (key == NULL) {
        return saved;
    }
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int file = g_mkdir_with_parents(directory, 0700) == 0 ? mkostemp(draft, O_CLOEXEC) : -1;
    if (file < 0) {
        return NULL;
    }
    bool is_written = write(file, key, strlen(key)) == (ssize_t)strlen(key);
    if (close(file) == 0 && is_written && link(draft, path) != 0) {
        g_debug("another rank made %s first", path);
    }
    unlink(draft);
    return read_key(path);
}

/* A container may have no home to write in. The second place serves the ranks of one node. */
static char *saved_key(void)
{
    g_autofree char *at_home =
        g_build_filename(g_get_user_config_dir(), "gemmwatch", "rank-key", NULL);
    g_autofree char *on_node =
        g_strdup_printf("%s/gemmwatch-rank-key-%u", g_get_tmp_dir(), (unsigned)geteuid());
    char *key = read_or_create_key(at_home);
    return key != NULL ? key : read_or_create_key(on_node);
}

static void add_variable(GPtrArray *keys, const char *name)
{
    g_autofree char *key = g_strdup(g_getenv(name));
    if (key != NULL && strlen(g_strstrip(key)) >= KEY_MIN_BYTES) {
        g_ptr_array_add(keys, g_steal_pointer(&key));
    }
}

GPtrArray *rank_keys_find(GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    const char *given = g_getenv(RANK_KEY_VARIABLE);
    if (given != NULL && given[0] != '\0') {
        add_variable(keys, RANK_KEY_VARIABLE);
    } else {
        char *saved = saved_key();
        if (saved != NULL) {
            g_ptr_array_add(keys, saved);
        }
        add_variable(keys, "GEMMWATCH_TOKEN");

        /* Only mpirun makes it at random. Elsewhere a site may have set it for everyone. */
        if (g_getenv("OMPI_COMM_WORLD_RANK") != NULL) {
            add_variable(keys, "OMPI_MCA_orte_precondition_transports");
        }
    }
    if (keys->len == 0) {
        error_set(error, ERROR_INVALID_INPUT,
                  "the ranks need a secret of at least %d characters; give them all the same, as "
                  "with " RANK_KEY_VARIABLE "=$(openssl rand -hex 24)",
                  KEY_MIN_BYTES);
        return NULL;
    }
    return g_steal_pointer(&keys);
}
