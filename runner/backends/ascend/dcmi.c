/* The driver's version, other processes and sensors. Without DCMI, measuring goes on with none. */
#include "ascend.h"

#include <stdlib.h>

enum {
    DCMI_CONSTANTS(CONSTANT_ENUMERATOR)
};

enum {
    PROCESSES_MAX = 1024 /* the call takes no capacity, and lists far fewer */
};

static struct {
    DCMI_FUNCTIONS(FUNCTION_MEMBER)
} dcmi;

static Library dcmi_library =
    LIBRARY(&cann_sdk, &dcmi, DCMI_FUNCTIONS, "libdcmi.so", "/usr/local/dcmi/libdcmi.so");
static bool has_started;

void dcmi_describe(BackendSession *session)
{
    char version[96] = "";
    has_started = library_load(&dcmi_library, NULL) && dcmi.start() == 0;
    if (has_started && dcmi.driver_version(version, sizeof version - 1) == 0) {
        session->set_env(session, "driver", version);
    }
}

/* The runtime counts only the visible devices, and the driver counts them all. */
static bool locate(int index, int *card, int *chip)
{
    unsigned long logical_id = (unsigned long)index;
    char *visible = getenv("ASCEND_RT_VISIBLE_DEVICES");
    for (int i = 0; visible != NULL && *visible != '\0' && i <= index; i++) {
        logical_id = strtoul(visible, &visible, 10);
        visible += *visible != '\0';
    }
    return has_started && dcmi.locate(card, chip, (unsigned)logical_id) == 0;
}

bool device_is_busy(int device_index, BackendMessage *message)
{
    int card = 0;
    int chip = 0;
    int count = 0;
    DcmiProcess processes[PROCESSES_MAX];
    backend_say(message, "another process is using it; `npu-smi info` shows which");
    return locate(device_index, &card, &chip) &&
           dcmi.processes(card, chip, processes, &count) == 0 && count > 0;
}

void device_read_sensors(BackendSensors *sensors)
{
    int card = 0;
    int chip = 0;
    if (!locate(npu.index, &card, &chip)) {
        return;
    }
    unsigned clock_mhz = 0;
    unsigned rated_mhz = 0;
    if (dcmi.clock_mhz(card, chip, MONITOR_CORE_CLOCK, &clock_mhz) == 0) {
        sensors->clock_mhz = clock_mhz;
        bool is_slow = dcmi.clock_mhz(card, chip, MONITOR_RATED_CLOCK, &rated_mhz) == 0 &&
                       clock_mhz < rated_mhz;
        sensors->throttling = is_slow ? "below the rated clock" : NULL;
    }
    int value = 0;
    if (dcmi.power_dw(card, chip, &value) == 0) {
        sensors->power_w = value / 10.0;
    }
    if (dcmi.temperature_c(card, chip, &value) == 0) {
        sensors->temperature_c = value;
    }
}
