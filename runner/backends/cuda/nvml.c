/* The driver's version, other processes and sensors. Without NVML, measuring goes on with none. */
#include "cuda.h"

enum {
    NVML_CONSTANTS(CONSTANT_ENUMERATOR)
};

static struct {
    NVML_FUNCTIONS(FUNCTION_MEMBER)
} nvml;

static Library nvml_library = LIBRARY(&cuda_sdk, &nvml, NVML_FUNCTIONS, "libnvidia-ml.so.1");
static bool has_started;

void nvml_describe(BackendSession *session)
{
    char version[96] = "";
    has_started = library_load(&nvml_library, NULL) && nvml.start() == 0;
    if (has_started && nvml.driver_version(version, sizeof version) == 0) {
        session->set_env(session, "driver", version);
    }
}

static void *device_at(int index)
{
    char address[32];
    void *device = NULL;
    return has_started && gpu_pci_address(index, address) && nvml.device_at(address, &device) == 0
               ? device
               : NULL;
}

bool device_is_busy(int device_index, BackendMessage *message)
{
    void *device = device_at(device_index);
    unsigned count = 0;
    if (device == NULL || nvml.processes(device, &count, NULL) != MONITOR_LIST_TOO_SHORT) {
        return false;
    }
    backend_say(message, "another process is using it; nvidia-smi shows which");
    return true;
}

void device_read_sensors(BackendSensors *sensors)
{
    /* The most telling first: a thermal or a brake slowdown sets the hardware's bit too. */
    static const Code reasons[] = {
        {"thermal", THROTTLE_SOFTWARE_THERMAL | THROTTLE_HARDWARE_THERMAL},
        {"power brake", THROTTLE_POWER_BRAKE},
        {"hardware slowdown", THROTTLE_HARDWARE},
        {"power cap", THROTTLE_POWER_CAP},
    };
    void *device = device_at(gpu.index);
    if (device == NULL) {
        return;
    }
    unsigned value = 0;
    if (nvml.clock_mhz(device, MONITOR_SM_CLOCK, &value) == 0) {
        sensors->clock_mhz = value;
    }

    /* From Ampere on, the older call averages over a second, which is longer than most cases. */
    NvmlField power = {.id = MONITOR_INSTANT_POWER};
    if (nvml.fields(device, 1, &power) == 0 && power.status == 0) {
        sensors->power_w = power.value / 1e3;
    } else if (nvml.power_mw(device, &value) == 0) {
        sensors->power_w = value / 1e3;
    }
    if (nvml.temperature_c(device, MONITOR_DIE, &value) == 0) {
        sensors->temperature_c = value;
    }
    unsigned long long bits = 0;
    bool has_bits = nvml.throttle_reasons(device, &bits) == 0;
    for (size_t i = 0; has_bits && sensors->throttling == NULL && i < COUNT_OF(reasons); i++) {
        sensors->throttling = bits & (unsigned)reasons[i].code ? reasons[i].name : NULL;
    }
}
