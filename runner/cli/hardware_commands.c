#include "cli.h"

const Subcommand hardware_subcommands[] = {
    {0},
};
