#include "handlers.h"

const Route job_routes[] = {
    {0},
};
