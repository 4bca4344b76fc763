#include "cli.h"

const Subcommand job_subcommands[] = {
    {0},
};
