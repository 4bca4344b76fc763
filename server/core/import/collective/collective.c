#include "collective.h"

#include <string.h>

/* Each name comes before those that it contains. */
static const char *const mentions[][2] = {
    {"allreduce", "all_reduce"},
    {"allgatherv", "all_gatherv"},
    {"allgather", "all_gather"},
    {"reducescatterv", "reduce_scatterv"},
    {"reducescatter", "reduce_scatter"},
    {"alltoallvc", "alltoallvc"},
    {"alltoallv", "alltoallv"},
    {"alltoall", "alltoall"},
    {"all2all", "alltoall"},
    {"broadcast", "broadcast"},
    {"bcast", "broadcast"},
    {"sendrecv", "sendrecv"},
    {"hypercube", "hypercube"},
    {"reduce", "reduce"},
    {"gather", "gather"},
    {"scatter", "scatter"},
};

const char *collective_named_in(const char *path)
{
    static Pattern version = {.source = "[_.-]v\\d+"};
    if (path == NULL) {
        return NULL;
    }
    g_autofree char *base_name = g_path_get_basename(path);
    g_autofree char *valid = g_utf8_make_valid(base_name, -1);
    g_autofree char *unversioned = pattern_replace(&version, valid, "");
    g_autofree char *name = text_letters_and_digits(unversioned);
    const char *op = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(mentions); i++) {
        char *found = strstr(name, mentions[i][0]);
        if (found != NULL && op != NULL) {
            return NULL;
        }
        if (found != NULL) {
            op = mentions[i][1];
            memset(found, ' ', strlen(mentions[i][0]));
        }
    }
    return op;
}

double collective_ranks_setting(const Import *import)
{
    const char *setting = import_setting(import, "ranks");
    int64_t ranks = 0;
    return setting != NULL && text_to_integer(setting, 1, G_MAXINT32, &ranks) ? (double)ranks : NAN;
}
