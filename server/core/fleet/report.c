/* A fleet in the format that was asked for. */
#include "parts.h"

#include "gemmwatch/text.h"

#include <string.h>

const char *const fleet_format_names[] = {"json", "text", "hostlist", "html", NULL};
const char *const health_names[] = {"not measured", "healthy", "not judged", "slow", "failed"};

bool fleet_format_parse(const char *name, FleetFormat *format, GError **error)
{
    for (FleetFormat each = 0; fleet_format_names[each] != NULL; each++) {
        if (g_str_equal(name, fleet_format_names[each])) {
            *format = each;
            return true;
        }
    }
    g_autofree char *names = g_strjoinv(", ", (char **)fleet_format_names);
    return error_invalid(error, "format: must be one of %s", names);
}

static const Peer *find_pair(const Fleet *fleet, const char *asked, GError **error)
{
    for (guint i = 0; i < fleet->pairs.members->len; i++) {
        const Peer *pair = fleet->pairs.members->pdata[i];
        for (int side = 0; side < 2; side++) {
            const char *first = fleet->names->pdata[pair->ends[side]];
            const char *rest = g_str_has_prefix(asked, first) ? asked + strlen(first) : "";
            if (rest[0] == ',' && g_str_equal(rest + 1, fleet->names->pdata[pair->ends[!side]])) {
                return pair;
            }
        }
    }
    g_autofree char *excerpt = text_excerpt(asked);
    error_set(error, ERROR_NOT_FOUND,
              "pair: %s was not measured; give two nodes with a comma between them", excerpt);
    return NULL;
}

/* The list goes into commands, where any other name could become more than a name. */
static bool write_host_list(const Fleet *fleet, GString *out, GError **error)
{
    for (guint i = 0; i < fleet->exclude->len; i++) {
        if (!name_is_host(fleet->exclude->pdata[i])) {
            g_autofree char *excerpt = text_excerpt(fleet->exclude->pdata[i]);
            return error_invalid(error, "\"%s\" is no host name, so it cannot be in a host list",
                                 excerpt);
        }
    }
    g_autofree char *hosts = host_list_of(fleet->exclude);
    g_string_append_printf(out, "%s%s", hosts, hosts[0] != '\0' ? "\n" : "");
    return true;
}

bool fleet_report(const Fleet *fleet, FleetFormat format, const char *pair, GString *out,
                  GError **error)
{
    const Peer *member = pair != NULL ? find_pair(fleet, pair, error) : NULL;
    if (pair != NULL && member == NULL) {
        return false;
    }
    if (format == FLEET_AS_HOST_LIST) {
        return write_host_list(fleet, out, error);
    }
    if (format == FLEET_AS_JSON) {
        fleet_write_json(fleet, member, out);
    } else if (format == FLEET_AS_HTML) {
        fleet_write_html(fleet, member, out);
    } else if (member != NULL) {
        fleet_write_curves(fleet, member, out);
    } else {
        fleet_write_text(fleet, out);
    }
    return true;
}
