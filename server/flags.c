#include "flags.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

bool flag_read_number(NumberFlag flag, const char *text, int *value, GError **error)
{
    int64_t number = *value;
    if (text != NULL && !text_to_integer(text, flag.minimum, flag.maximum, &number)) {
        return error_invalid(error, "%s takes a number of %s from %d to %d%s%s", flag.name,
                             flag.unit, flag.minimum, flag.maximum, flag.advice ? "; " : "",
                             flag.advice ? flag.advice : "");
    }
    *value = (int)number;
    return true;
}
