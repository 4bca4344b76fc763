/* Flags that take a whole number. Not GLib's integer options, to which 030 is 24. */
#ifndef SERVER_FLAGS_H
#define SERVER_FLAGS_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *name;
    const char *unit;
    int minimum;
    int maximum;
    const char *advice; /* or NULL */
} NumberFlag;

/* `text` is NULL where the flag was not given, and `value` then keeps its default. */
bool flag_read_number(NumberFlag flag, const char *text, int *value, GError **error);

#endif
