/* Names an alert by what its cases have in common. */
#include "scan.h"

#include "gemmwatch/regions.h"
#include "gemmwatch/stats.h"
#include "gemmwatch/text.h"

#include <math.h>

static bool has_trait(const Case *subject, const Field *trait)
{
    const char *text =
        g_str_equal(trait->name, "op") ? subject->op : case_param_or_default(subject, trait->name);
    return g_strcmp0(text, trait->text) == 0;
}

static guint count_with_traits(const GPtrArray *cases, const Field **traits, size_t trait_count)
{
    guint count = 0;
    for (guint i = 0; i < cases->len; i++) {
        size_t held = 0;
        while (held < trait_count && has_trait(cases->pdata[i], traits[held])) {
            held++;
        }
        count += held == trait_count;
    }
    return count;
}

/* What every moved case has, less what does nothing to set them apart from the rest. */
static Fields telling_traits(const GPtrArray *moved, const GPtrArray *all)
{
    const Case *first = moved->pdata[0];
    g_auto(Fields) offered = fields_copy(&first->params);
    fields_set_text(&offered, "op", first->op);
    Fields traits = {0};
    for (size_t i = 0; i < offered.count; i++) {
        if (count_with_traits(moved, &offered.items[i], 1) == moved->len) {
            fields_set(&traits, offered.items[i]);
        }
    }

    guint matching = count_with_traits(all, traits.items, traits.count);
    for (size_t i = 0; i < offered.count; i++) {
        g_auto(Fields) fewer = fields_copy(&traits);
        fields_remove(&fewer, offered.items[i]->name);
        if (count_with_traits(all, fewer.items, fewer.count) == matching) {
            fields_remove(&traits, offered.items[i]->name);
        }
    }
    return traits;
}

/* NULL unless a region misplaces fewer cases, moved or not, than `misplaced_max`. */
static char *describe_region(GHashTable *moved_keys, const GPtrArray *all, guint misplaced_max)
{
    g_autofree bool *has_moved = g_new(bool, all->len);
    for (guint i = 0; i < all->len; i++) {
        g_autofree char *key = case_key(all->pdata[i]);
        has_moved[i] = g_hash_table_contains(moved_keys, key);
    }
    guint inside = 0;
    g_autoptr(Region) region = region_of_marked(all, has_moved, &inside);
    guint outside = g_hash_table_size(moved_keys) - inside;
    if (region == NULL || inside <= outside ||
        outside + region->positions->len - inside >= misplaced_max) {
        return NULL;
    }
    GString *text = g_string_new(region->description);
    if (inside < region->positions->len) {
        g_string_append_printf(text, " (%u of its %u cases", inside, region->positions->len);
    } else {
        g_string_append_printf(text, " (all %u cases", inside);
    }
    if (outside > 0) {
        g_string_append_printf(text, ", and %u other%s", outside, text_plural(outside));
    }
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

static char *describe_cases(const GPtrArray *moved, GHashTable *moved_keys, const GPtrArray *all)
{
    if (moved->len == 1) {
        return case_describe(moved->pdata[0]);
    }
    g_auto(Fields) traits = telling_traits(moved, all);
    guint matching = count_with_traits(all, traits.items, traits.count);
    char *region =
        matching > moved->len ? describe_region(moved_keys, all, matching - moved->len) : NULL;
    if (region != NULL) {
        return region;
    }
    GString *text = g_string_new(NULL);
    if (matching <= moved->len) {
        g_string_printf(text, "all %u cases", moved->len);
    } else {
        g_string_printf(text, "%u of the %u cases", moved->len, matching);
    }
    for (size_t i = 0; i < traits.count; i++) {
        g_autofree char *value = text_excerpt(traits.items[i]->text);
        g_string_append_printf(text, "%s%s=%s", i == 0 ? " with " : ", ", traits.items[i]->name,
                               value);
    }
    return g_string_free(text, FALSE);
}

/* The configuration that all the shifts have, if some case of theirs has another too. */
static const char *telling_config(const GPtrArray *shifts, const History *history)
{
    const char *config = ((const Shift *)shifts->pdata[0])->config;
    bool has_others = false;
    for (guint i = 0; config != NULL && i < shifts->len; i++) {
        const Shift *shift = shifts->pdata[i];
        if (g_strcmp0(shift->config, config) != 0) {
            return NULL;
        }
        const GPtrArray *configs = history_find_case(history, &shift->subject);
        has_others |= configs != NULL && configs->len > 1;
    }
    return has_others ? config : NULL;
}

void alert_describe(Alert *alert, const History *history)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) moved = g_ptr_array_new();
    g_autofree double *changes = g_new(double, alert->shifts->len);
    for (guint i = 0; i < alert->shifts->len; i++) {
        Shift *shift = alert->shifts->pdata[i];
        changes[i] = expm1(shift_size(shift));
        if (g_hash_table_add(keys, case_key(&shift->subject))) {
            g_ptr_array_add(moved, &shift->subject);
        }
    }
    alert->change = alert->kind == ALERT_FAILURE ? NAN : stats_median(changes, alert->shifts->len);

    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < history->cases->len; i++) {
        const GPtrArray *configs = history->cases->pdata[i];
        g_ptr_array_add(all, &((Series *)configs->pdata[0])->subject);
    }
    GString *title = g_string_new(NULL);
    g_autofree char *cases = describe_cases(moved, keys, all);
    g_string_append(title, cases);
    const char *config = telling_config(alert->shifts, history);
    if (config != NULL) {
        g_autofree char *name = text_excerpt(config);
        g_string_append_printf(title, " (config %s)", name);
    }
    g_free(alert->title);
    alert->title = g_string_free(title, FALSE);
}
