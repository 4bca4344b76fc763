#include "host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#define GIB (1024.0 * 1024.0 * 1024.0)

enum {
    PAGE_BYTES = 4096,
    LINE_BYTES = 256,
};

bool backend_fail(BackendMessage *message, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text, sizeof message->text, format, arguments);
    va_end(arguments);
    return false;
}

bool backend_has_no_extra_params(const BackendProblem *problem, BackendMessage *message)
{
    return problem->extra_param_count == 0 ||
           backend_fail(message, "this backend does not know the parameter %s",
                        problem->extra_params[0].name);
}

/* The value on the first line of a /proc file that reads "NAME : value". */
static bool read_proc_field(const char *path, const char *name, char value[LINE_BYTES])
{
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return false;
    }
    char line[LINE_BYTES];
    bool is_found = false;
    while (!is_found && fgets(line, sizeof line, file) != NULL) {
        const char *colon = strchr(line, ':');
        is_found = colon != NULL && strncmp(line, name, strlen(name)) == 0;
        if (is_found) {
            const char *start = colon + 1 + strspn(colon + 1, " \t");
            snprintf(value, LINE_BYTES, "%.*s", (int)strcspn(start, "\n"), start);
        }
    }
    fclose(file);
    return is_found;
}

bool host_list_devices(BackendDevice *devices, size_t capacity, size_t *count,
                       BackendMessage *message)
{
    (void)message;
    *count = 1;
    char model[LINE_BYTES] = "CPU";
    struct utsname system;
    if (!read_proc_field("/proc/cpuinfo", "model name", model) && uname(&system) == 0) {
        snprintf(model, sizeof model, "%s CPU", system.machine);
    }
    if (capacity > 0) {
        snprintf(devices[0].model, sizeof devices[0].model, "%s", model);
    }
    return true;
}

bool host_has_memory(double size_bytes, BackendMessage *message)
{
    char available_kib[LINE_BYTES];
    if (!read_proc_field("/proc/meminfo", "MemAvailable", available_kib)) {
        return true;
    }
    return size_bytes <= strtod(available_kib, NULL) * 1024 ||
           backend_fail(message, "it needs %.1f GiB of memory, more than is available",
                        size_bytes / GIB);
}

void *host_allocate(size_t size_bytes)
{
    return aligned_alloc(PAGE_BYTES, (size_bytes / PAGE_BYTES + 1) * PAGE_BYTES);
}

double host_clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
