/* Nodes' names in the order and the short form that Slurm gives them. */
#include "parts.h"

#include <string.h>

#define HOST_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-"

enum {
    NUMBER_DIGITS_MAX = 9
};

typedef struct {
    const char *name;
    int prefix_length;
    int width; /* of the number that ends it; 0 if none does */
    guint64 number;
} Host;

bool name_is_host(const char *name)
{
    return g_ascii_isalnum(name[0]) && name[strspn(name, HOST_CHARACTERS)] == '\0';
}

static Host host_of(const char *name)
{
    int length = (int)strlen(name);
    int width = 0;
    while (width < length && g_ascii_isdigit(name[length - width - 1])) {
        width++;
    }
    width = width <= NUMBER_DIGITS_MAX ? width : 0;
    return (Host){name, length - width, width, g_ascii_strtoull(name + length - width, NULL, 10)};
}

static int in_natural_order(gconstpointer left, gconstpointer right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

void names_sort(GPtrArray *names)
{
    g_ptr_array_sort(names, in_natural_order);
    guint kept = 0;
    for (guint i = 0; i < names->len; i++) {
        if (kept == 0 || !g_str_equal(names->pdata[i], names->pdata[kept - 1])) {
            names->pdata[kept++] = names->pdata[i];
        }
    }
    g_ptr_array_set_size(names, (gint)kept);
}

static bool share_prefix(Host first, Host second)
{
    return first.width > 0 && second.width > 0 && first.prefix_length == second.prefix_length &&
           strncmp(first.name, second.name, (size_t)first.prefix_length) == 0;
}

/* Slurm pads every number of a range to the width of its first. */
static bool continues(Host first, Host last, Host next)
{
    bool is_padded = next.name[next.prefix_length] == '0';
    return next.number == last.number + 1 &&
           (next.width == first.width || (next.width > first.width && !is_padded));
}

static void append_numbers(GString *out, const Host *hosts, guint count)
{
    for (guint first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && continues(hosts[first], hosts[last], hosts[last + 1])) {
            last++;
        }
        g_string_append_printf(out, "%s%s", first > 0 ? "," : "",
                               hosts[first].name + hosts[first].prefix_length);
        if (last > first) {
            g_string_append_printf(out, "-%s", hosts[last].name + hosts[last].prefix_length);
        }
    }
}

char *host_list_of(const GPtrArray *names)
{
    g_autofree Host *hosts = g_new(Host, names->len);
    for (guint i = 0; i < names->len; i++) {
        hosts[i] = host_of(names->pdata[i]);
    }
    GString *out = g_string_new(NULL);
    for (guint first = 0, end = 1; first < names->len; first = end++) {
        while (end < names->len && share_prefix(hosts[first], hosts[end])) {
            end++;
        }
        g_string_append(out, first > 0 ? "," : "");
        if (end - first == 1) {
            g_string_append(out, hosts[first].name);
        } else {
            g_string_append_printf(out, "%.*s[", hosts[first].prefix_length, hosts[first].name);
            append_numbers(out, hosts + first, end - first);
            g_string_append_c(out, ']');
        }
    }
    return g_string_free(out, FALSE);
}
