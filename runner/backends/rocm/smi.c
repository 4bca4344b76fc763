/* The driver's version, other work and sensors. Without ROCm SMI, measuring goes on with none. */
#include "rocm.h"

#include <stdlib.h>

#define SMI_FILES "librocm_smi64.so.1", "librocm_smi64.so.7", "librocm_smi64.so.6"
#define PARTITION_BITS UINT64_C(0xFFFF0000)
#define AT_CAP 0.98

/* Its list of processes has ours too, under ids that a container cannot recognise. */
#define BUSY_PERCENT 10
#define BUSY_GIB 2.0

enum {
    SMI_CONSTANTS(CONSTANT_ENUMERATOR)
};

static struct {
    SMI_FUNCTIONS(FUNCTION_MEMBER)
    SMI_6_FUNCTIONS(FUNCTION_MEMBER)
} smi;

#define ALL_FUNCTIONS(X) SMI_FUNCTIONS(X) SMI_6_FUNCTIONS(X)
static Library smi_library = LIBRARY(&rocm_sdk, &smi, ALL_FUNCTIONS, SMI_FILES);
static uint32_t device_count;

void smi_describe(BackendSession *session)
{
    char version[96] = "";
    if (library_load(&smi_library, NULL) && smi.start(0) == 0 &&
        smi.device_count(&device_count) == 0 &&
        smi.driver_version(MONITOR_DRIVER, version, sizeof version - 1) == 0) {
        session->set_env(session, "driver", version);
    }
}

/* "domain:bus:device.function", as SMI packs it. */
static uint64_t pack_address(char *address)
{
    static const int shifts[] = {32, 8, 3, 0};
    uint64_t id = 0;
    for (size_t i = 0; i < COUNT_OF(shifts); i++) {
        id |= (uint64_t)strtoull(address, &address, 16) << shifts[i];
        address += *address != '\0';
    }
    return id;
}

static bool find_device(int index, uint32_t *device)
{
    char address[32];
    for (*device = 0; *device < device_count && gpu_pci_address(index, address); ++*device) {
        uint64_t id = 0;
        if (smi.pci_id(*device, &id) == 0 && (id & ~PARTITION_BITS) == pack_address(address)) {
            return true;
        }
    }
    return false;
}

bool device_is_busy(int device_index, BackendMessage *message)
{
    uint32_t device = 0;
    uint32_t percent = 0;
    uint64_t used_bytes = 0;
    if (!find_device(device_index, &device)) {
        return false;
    }
    smi.busy_percent(device, &percent);
    smi.used_bytes(device, MONITOR_VRAM, &used_bytes);
    backend_say(message, "it is %u%% busy, with %.1f GiB in use", percent,
                (double)used_bytes / GIB);
    return percent >= BUSY_PERCENT || (double)used_bytes >= BUSY_GIB * GIB;
}

/* The throttling flags are in a table whose layout changes with each release, so power stands in.
 */
void device_read_sensors(BackendSensors *sensors)
{
    uint32_t device = 0;
    if (!find_device(gpu.index, &device)) {
        return;
    }
    SmiClocks clocks = {0};
    if (smi.clocks(device, MONITOR_SHADER_CLOCK, &clocks) == 0 &&
        clocks.current < COUNT_OF(clocks.frequencies_hz)) {
        sensors->clock_mhz = (double)clocks.frequencies_hz[clocks.current] / 1e6;
    }
    int64_t temperature_mc = 0;
    if (smi.temperature_mc(device, MONITOR_JUNCTION, MONITOR_CURRENT, &temperature_mc) == 0) {
        sensors->temperature_c = (double)temperature_mc / 1e3;
    }
    uint64_t power_uw = 0;
    uint64_t cap_uw = 0;
    if (smi.power_uw(device, &power_uw, &(int){0}) == 0) {
        sensors->power_w = (double)power_uw / 1e6;
        bool has_cap = smi.power_cap_uw(device, 0, &cap_uw) == 0 && cap_uw > 0;
        sensors->throttling =
            has_cap && (double)power_uw >= AT_CAP * (double)cap_uw ? "power cap" : NULL;
    }
}
