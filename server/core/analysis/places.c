/* Where runs were made, and how two places differ. */
#include "gemmwatch/history.h"

#include "gemmwatch/text.h"

#include <inttypes.h>

char *run_describe_place(const Run *run)
{
    if (run->nodes->len > 1) {
        return text_list_join(run->nodes, " + ");
    }
    const char *node = run->node != NULL ? run->node : "an unnamed node";
    return run->device_index == DEVICE_INDEX_NONE
               ? g_strdup(node)
               : g_strdup_printf("%s device %" PRId64, node, run->device_index);
}

GPtrArray *run_env_changes(const Run *before, const Run *after)
{
    GPtrArray *names = g_ptr_array_new();
    if (before == NULL || before->env.count == 0 || after->env.count == 0) {
        return names;
    }
    const Run *runs[] = {before, after};
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < runs[side]->env.count; i++) {
            const Field *field = &runs[side]->env.items[i];
            if (g_strcmp0(field->text, fields_text(&runs[!side]->env, field->name)) != 0 &&
                !text_list_contains(names, field->name)) {
                g_ptr_array_add(names, field->name);
            }
        }
    }
    return names;
}
