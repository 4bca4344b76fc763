#include "sandbox.h"

#include "gemmwatch/error.h"
#include "harness/worker.h"
#include "mounts.h"
#include "process/arguments.h"
#include "process/process.h"
#include "secrets.h"

#include <glob.h>

/* The accelerators of NVIDIA, AMD and Ascend, the fabrics, and the helpers of MPI and NCCL. */
#define DEVICE_FILES                                                                               \
    "/dev/{nvidia*,dxg,kfd,dri,accel,davinci*,devmm_svm,hisi_hdc,infiniband,hfi1*,cxi*,gdrdrv,"    \
    "knem,xpmem}"

enum {
    TRIAL_TIMEOUT_S = 60
};

void sandbox_free(Sandbox *sandbox)
{
    g_strfreev(sandbox->arguments);
    g_strfreev(sandbox->environment);
    g_free(sandbox->work_dir);
    g_free(sandbox);
}

static void add_devices(GStrvBuilder *arguments)
{
    glob_t found = {0};
    glob(DEVICE_FILES, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        arguments_add(arguments, "--dev-bind-try", found.gl_pathv[i], found.gl_pathv[i]);
    }
    globfree(&found);
}

static GStrv environment_with(const char *home)
{
    GStrv environment = g_environ_setenv(NULL, "HOME", home, TRUE);
    environment = g_environ_setenv(environment, "TMPDIR", "/tmp", TRUE);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name != NULL; name++) {
        if (secrets_is_setting(*name) && !g_str_has_prefix(*name, "GEMMWATCH_")) {
            environment = g_environ_setenv(environment, *name, g_getenv(*name), FALSE);
        }
    }
    return environment;
}

GStrv sandbox_command(const Sandbox *sandbox, const char *subcommand)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    arguments_add_list(builder, (const char *const *)sandbox->arguments);
    arguments_add(builder, subcommand);
    return g_strv_builder_end(builder);
}

static bool try_out(const Sandbox *sandbox, GError **error)
{
    Supervision supervision;
    supervision_init(&supervision);
    ProcessSetting setting = {.supervision = &supervision,
                              .environment = sandbox->environment,
                              .timeout_s = TRIAL_TIMEOUT_S};
    g_auto(GStrv) arguments = sandbox_command(sandbox, "--version");
    g_autoptr(GError) trouble = NULL;
    int status = process_run(&setting, arguments, NULL, &trouble);
    g_autofree char *said = g_strchomp(supervision_log_tail(&supervision));
    supervision_clear(&supervision);
    return status == 0 ||
           error_invalid(error,
                         "projects: their jobs cannot be kept apart here: %s\nThat needs "
                         "bubblewrap, and a system that lets this user make namespaces. To serve "
                         "one project, leave \"projects\" out and set GEMMWATCH_PROJECT",
                         said[0] != '\0' ? said : trouble->message);
}

/* The network stays the node's, for git and the fabrics. process_run leaves it no terminal. */
Sandbox *sandbox_new(const AgentConfig *config, const Project *project, GError **error)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    arguments_add(arguments, "bwrap", "--unshare-user", "--unshare-pid", "--unshare-ipc",
                  "--cap-drop", "ALL", "--die-with-parent", "--proc", "/proc", "--dev", "/dev",
                  "--tmpfs", "/tmp", "--tmpfs", "/var/tmp");
    add_devices(arguments);
    if (!mounts_add(config, project, arguments, error)) {
        return NULL;
    }
    g_autofree char *program = worker_program();
    g_autofree char *home = mounts_home(config, project);
    arguments_add(arguments, "--chdir", home, "--", program);
    g_autoptr(Sandbox) sandbox = g_new(Sandbox, 1);
    *sandbox = (Sandbox){g_strv_builder_end(arguments), environment_with(home),
                         g_build_filename(home, "work", NULL)};
    return try_out(sandbox, error) ? g_steal_pointer(&sandbox) : NULL;
}
