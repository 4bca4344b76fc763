#include "launcher.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"
#include "inventory.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    RANKS_MAX = 1 << 16,
    PORT_FIRST = 20000, /* a range below the one from which Linux picks ports */
    PORT_COUNT = 9000,
};

/* The names of a launcher's variables. */
typedef struct {
    const char *rank;
    const char *rank_count;
    const char *local_rank;
    const char *local_count;
    const char *job[2];
} Launcher;

/*
 * Innermost first: srun may have started mpirun or torchrun. A batch script has SLURM_NTASKS with
 * no other task running, so the step's count is used.
 */
static const Launcher launchers[] = {
    {"RANK",
     "WORLD_SIZE",
     "LOCAL_RANK",
     "LOCAL_WORLD_SIZE",
     {"TORCHELASTIC_RUN_ID", "MASTER_PORT"}},
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE",
     {"PMIX_NAMESPACE", "MASTER_PORT"}},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", {"SLURM_JOB_ID", "MASTER_PORT"}},
    {"SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     "SLURM_LOCALID",
     NULL,
     {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
};

static const char *variable(const char *name)
{
    const char *value = name != NULL ? g_getenv(name) : NULL;
    return value != NULL ? value : "";
}

static const Launcher *find_launcher(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        const Launcher *launcher = &launchers[i];
        if (*variable(launcher->rank) && *variable(launcher->rank_count) &&
            *variable(launcher->local_rank)) {
            return launcher;
        }
    }
    return NULL;
}

static bool read_count(const char *name, int minimum, int maximum, int *count, GError **error)
{
    int64_t value = 0;
    if (!text_to_integer(variable(name), minimum, maximum, &value)) {
        return error_invalid(error, "the launcher's %s must be a number from %d to %d", name,
                             minimum, maximum);
    }
    *count = (int)value;
    return true;
}

/* "gpu-[07-09,12],cpu1" starts with gpu-07. */
static char *first_slurm_host(const char *list)
{
    GString *host = g_string_new(NULL);
    for (const char *at = list; *at != '\0' && *at != ',';) {
        if (*at == '[') {
            g_string_append_len(host, at + 1, (gssize)strcspn(at + 1, "-,]"));
            at += strcspn(at, "]");
            at += *at == ']';
        } else {
            g_string_append_c(host, *at++);
        }
    }
    return g_string_free(host, FALSE);
}

static char *default_host(const Launcher *launcher)
{
    bool is_slurm = launcher->local_count == NULL;
    if (is_slurm ? g_str_equal(variable("SLURM_STEP_NUM_NODES"), "1")
                 : g_str_equal(variable(launcher->local_count), variable(launcher->rank_count))) {
        return g_strdup("127.0.0.1");
    }
    if (*variable("MASTER_ADDR")) {
        return g_strdup(variable("MASTER_ADDR"));
    }
    const char *nodes = variable(is_slurm ? "SLURM_STEP_NODELIST" : "SLURM_JOB_NODELIST");
    return *nodes ? first_slurm_host(nodes) : NULL;
}

static bool read_rendezvous(Launch *launch, const char *rendezvous, GError **error)
{
    g_autofree char *uri = g_strconcat("tcp://", rendezvous, NULL);
    int port = -1;
    g_clear_pointer(&launch->host, g_free);
    if (!g_uri_split_network(uri, G_URI_FLAGS_NONE, NULL, &launch->host, &port, NULL) ||
        port == 0 || launch->host[0] == '\0') {
        return error_invalid(error, "--rendezvous takes rank 0's HOST or HOST:PORT");
    }
    launch->port = port > 0 ? port : launch->port;
    return true;
}

Launch *launch_new(void)
{
    Launch *launch = g_new0(Launch, 1);
    launch->links = g_ptr_array_new();
    launch->nodes = g_ptr_array_new_with_free_func(g_free);
    return launch;
}

bool launch_fork(Launch *launch, int count, GError **error)
{
    if (launch == NULL || count > launch->rank_count - launch->rank) {
        return error_invalid(error, "--fork-ranks needs a launch with room for them");
    }
    for (int i = 1; i < count; i++) {
        pid_t child = fork();
        if (child < 0) {
            return error_fail(error, ERROR_UNAVAILABLE, "could not start a rank: %s",
                              g_strerror(errno));
        }
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            launch->rank += i;
            launch->local_rank += i;
            break;
        }
    }
    return true;
}

bool launch_detect(const char *rendezvous, Launch **launch, GError **error)
{
    const Launcher *launcher = find_launcher();
    if (launcher == NULL) {
        return rendezvous == NULL ||
               error_invalid(error,
                             "--rendezvous is for ranks that mpirun, srun or torchrun started");
    }
    g_autoptr(Launch) found = launch_new();
    found->job = g_strjoin("/", variable(launcher->job[0]), variable(launcher->job[1]), NULL);
    found->host = default_host(launcher);

    /* Not MASTER_PORT itself, where torchrun listens. */
    found->port = PORT_FIRST + (int)(g_str_hash(found->job) % PORT_COUNT);
    if (!read_count(launcher->rank_count, 1, RANKS_MAX, &found->rank_count, error) ||
        !read_count(launcher->rank, 0, found->rank_count - 1, &found->rank, error) ||
        !read_count(launcher->local_rank, 0, found->rank_count - 1, &found->local_rank, error) ||
        (rendezvous != NULL && !read_rendezvous(found, rendezvous, error))) {
        return false;
    }
    *launch = found->rank_count > 1 ? g_steal_pointer(&found) : NULL;
    return true;
}

static bool hides_devices(void)
{
    return *variable("CUDA_VISIBLE_DEVICES") || *variable("ROCR_VISIBLE_DEVICES") ||
           *variable("HIP_VISIBLE_DEVICES") || *variable("ASCEND_RT_VISIBLE_DEVICES");
}

/* A backend that cannot be asked says why when it is started. */
bool launch_pick_device(const Launch *launch, const char *backend, int *device_index,
                        GError **error)
{
    g_autoptr(Inventory) inventory = launch->local_rank > 0 ? inventory_take(backend, NULL) : NULL;
    if (inventory != NULL && inventory->devices->len > 1) {
        *device_index += launch->local_rank;
        return true;
    }
    return inventory == NULL || hides_devices() ||
           error_invalid(error, "the ranks on this node would all measure its one device at once; "
                                "start one rank on it");
}

void launch_free(Launch *launch)
{
    for (guint i = 0; i < launch->links->len; i++) {
        Channel *link = launch->links->pdata[i];
        if (link != NULL) {
            channel_send_member(link, "done", cJSON_CreateTrue());
            channel_free(link);
        }
    }
    g_ptr_array_unref(launch->links);
    g_ptr_array_unref(launch->nodes);
    g_free(launch->job);
    g_free(launch->host);
    g_free(launch);
}
