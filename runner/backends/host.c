#include "host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

enum {
    PAGE_BYTES = 4096,
    LINE_BYTES = 256,
    CACHE_LEVELS_MAX = 8,
    CACHE_GUESS_MIB = 64,
};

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

size_t host_cache_bytes(void)
{
    size_t size_bytes = CACHE_GUESS_MIB * MIB;
    for (int index = 0; index < CACHE_LEVELS_MAX; index++) {
        char text[LINE_BYTES];
        snprintf(text, sizeof text, "/sys/devices/system/cpu/cpu0/cache/index%d/size", index);
        FILE *file = fopen(text, "re");
        if (file == NULL) {
            break;
        }
        if (fgets(text, sizeof text, file) != NULL) {
            size_bytes = strtoul(text, NULL, 10) * 1024;
        }
        fclose(file);
    }
    return size_bytes;
}

double host_clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
