/* libFuzzer's entry points. FUZZ_TARGET names the target; without it, they are listed. */
#include "fuzz.h"

#include "gemmwatch/core.h"
#include "gemmwatch/import.h"
#include "monitor/log.h"

#include <stdio.h>
#include <stdlib.h>

#define IMPORT_PREFIX "import-"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);

static const struct {
    const char *name;
    Target *run;
} targets[] = {
    {"json", fuzz_json},
    {"text", fuzz_text},
    {"scalar", fuzz_scalar},
    {"number", fuzz_number},
    {"request", fuzz_request},
    {"body", fuzz_body},
    {"log", fuzz_log},
    {"selector", fuzz_selector},
    {"filter", fuzz_filter},
    {"run", fuzz_run},
    {"suite", fuzz_suite},
    {"model", fuzz_model},
    {"job", fuzz_job},
    {"schedule", fuzz_schedule},
    {"device", fuzz_device},
    {"specification", fuzz_specification},
    {"agent-config", fuzz_agent_config},
    {"channel", fuzz_channel},
    {"launcher", fuzz_launcher},
    {"export", fuzz_export},
    {"unpack", fuzz_unpack},
    {"detect", fuzz_import},
    {"report", fuzz_report},
};

static Target *target;
static const char *format;

static void list_targets(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        puts(targets[i].name);
    }
    g_autofree char *names = import_format_names();
    g_auto(GStrv) formats = g_strsplit(names, ", ", -1);
    for (GStrv name = formats; *name != NULL; name++) {
        printf(IMPORT_PREFIX "%s\n", *name);
    }
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    core_init();
    log_install();
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    const char *name = g_getenv("FUZZ_TARGET");
    if (name == NULL) {
        list_targets();
        exit(0);
    }
    if (g_str_has_prefix(name, IMPORT_PREFIX)) {
        target = fuzz_import;
        format = name + strlen(IMPORT_PREFIX);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        target = g_str_equal(name, targets[i].name) ? targets[i].run : target;
    }
    if (target == NULL) {
        fprintf(stderr, "there is no target %s\n", name);
        exit(2);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    const char *bytes = (const char *)data;
    g_autofree char *text = g_strndup(bytes, strnlen(bytes, size_bytes));
    target(&(Input){bytes, size_bytes, text, format});
    return 0;
}
