#include "hardware.h"

const Subcommand hardware_subcommands[] = {
    {"predict", "--device NAME | --runs FILE|SELECTOR OP PARAMETER=VALUE...",
     "Predict a case's time from a device's profile, or from measurements", predict_command},
    {"fit", "[BASELINE_FILE] FILE | --ranks N FILE... | --run ID",
     "Fit collective sweeps, compare two, or predict another scale", fit_command},
    {"roofline", "[FILE]", "Rank cases by the time that they lose against the device's roofline",
     roofline_command},
    {"fleet", "[DEVICE | FILE...]", "Find the sick nodes and links of a fleet, and the cause",
     fleet_command},
    {"pairs", "--nodes LIST --logs DIR -- COMMAND...",
     "Run a test between pairs of nodes, in rounds, and judge the fleet", pairs_command},
    {"device list", "", "List the device profiles", device_list_command},
    {"device show", "NAME", "Show a profile's figures, and the status of each",
     device_show_command},
    {"device add", "[SPECIFICATION|FILE]",
     "Make a profile from a specification in words, or from JSON", device_add_command},
    {"device calibrate", "DEVICE", "Fit a profile to the device's stored results",
     device_calibrate_command},
    {"device export", "NAME", "Print a profile as JSON or for msmodeling", device_export_command},
    {"device delete", "NAME...", "Delete stored profiles", device_delete_command},
    {0},
};
