#include "handlers.h"

const Route hardware_routes[] = {
    {0},
};
