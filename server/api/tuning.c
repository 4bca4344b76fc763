#include "handlers.h"

const Route tuning_routes[] = {
    {0},
};
