#include "case_index.h"

#include "gemmwatch/text.h"
#include "model/field.h"

/* What sources often do not say. Any other parameter that only one case has keeps them apart. */
static const char *const unstatable[] = {"dtype", "out_dtype", "layout", "in_place", "ranks"};

enum {
    UNSTATABLE_COUNT = G_N_ELEMENTS(unstatable),
    ENTRIES_IN_BLOCK = 256,
};

typedef struct Entry {
    Case plain;
    struct Entry *earlier; /* that differs from it only in unstatable parameters */
    guint position;
    bool has_pass;
} Entry;

struct CaseIndex {
    const GPtrArray *left_out;
    GPtrArray *blocks; /* of entries */
    guint count;
    GHashTable *lasts; /* the last entry of each chain */
};

static bool is_unstatable(const Field *field)
{
    for (size_t i = 0; i < UNSTATABLE_COUNT; i++) {
        if (text_equal(field->name, unstatable[i])) {
            return true;
        }
    }
    return false;
}

static guint hash_statable(gconstpointer data)
{
    const Case *plain = &((const Entry *)data)->plain;
    guint hash = case_hash(plain);
    for (size_t i = 0; i < plain->params.count; i++) {
        hash -= is_unstatable(plain->params.items[i]) ? plain->params.items[i]->hash : 0;
    }
    return hash;
}

static const Field *next_statable(const Fields *params, size_t *position)
{
    while (*position < params->count) {
        const Field *field = params->items[(*position)++];
        if (!is_unstatable(field)) {
            return field;
        }
    }
    return NULL;
}

static gboolean agree_in_statable(gconstpointer left, gconstpointer right)
{
    const Case *one = &((const Entry *)left)->plain;
    const Case *other = &((const Entry *)right)->plain;
    for (size_t i = 0, j = 0;;) {
        const Field *first = next_statable(&one->params, &i);
        const Field *second = next_statable(&other->params, &j);
        if (first == NULL || second == NULL || !field_equal(first, second)) {
            return first == second && text_equal(one->op, other->op) &&
                   text_equal(one->metric, other->metric);
        }
    }
}

static Entry entry_of(const Case *subject, const GPtrArray *left_out)
{
    g_auto(Case) joined = case_copy(subject);
    for (guint i = 0; left_out != NULL && i < left_out->len; i++) {
        fields_remove(&joined.params, left_out->pdata[i]);
    }
    return (Entry){.plain = case_plain_form(&joined), .has_pass = case_pass(&joined) != PASS_NONE};
}

static Entry *entry_at(const CaseIndex *index, guint position)
{
    return (Entry *)index->blocks->pdata[position / ENTRIES_IN_BLOCK] + position % ENTRIES_IN_BLOCK;
}

CaseIndex *case_index_new(const GPtrArray *left_out)
{
    CaseIndex *index = g_new0(CaseIndex, 1);
    index->left_out = left_out;
    index->blocks = g_ptr_array_new_with_free_func(g_free);
    index->lasts = g_hash_table_new(hash_statable, agree_in_statable);
    return index;
}

void case_index_free(CaseIndex *index)
{
    g_hash_table_unref(index->lasts);
    for (guint i = 0; i < index->count; i++) {
        case_clear(&entry_at(index, i)->plain);
    }
    g_ptr_array_unref(index->blocks);
    g_free(index);
}

void case_index_add(CaseIndex *index, const Case *subject)
{
    if (index->count % ENTRIES_IN_BLOCK == 0) {
        g_ptr_array_add(index->blocks, g_new(Entry, ENTRIES_IN_BLOCK));
    }
    Entry *entry = entry_at(index, index->count);
    *entry = entry_of(subject, index->left_out);
    entry->position = index->count++;
    entry->earlier = g_hash_table_lookup(index->lasts, entry);
    g_hash_table_add(index->lasts, entry);
}

static Fit fit_of(const Entry *left, const Entry *right)
{
    Fit fit = left->has_pass == right->has_pass ? FIT_EXACT : FIT_PLAIN_FORM;
    for (size_t i = 0; i < UNSTATABLE_COUNT; i++) {
        const char *one = case_param_or_default(&left->plain, unstatable[i]);
        const char *other = case_param_or_default(&right->plain, unstatable[i]);
        if (g_strcmp0(one, other) == 0) {
            continue;
        }
        if (one != NULL && other != NULL) {
            return FIT_NONE;
        }
        fit = FIT_UNSTATED;
    }
    return fit;
}

static CaseMatch find_entry(const CaseIndex *index, const Entry *wanted)
{
    CaseMatch match = {.fit = FIT_NONE};
    for (const Entry *entry = g_hash_table_lookup(index->lasts, wanted); entry != NULL;
         entry = entry->earlier) {
        Fit fit = fit_of(entry, wanted);
        if (fit < match.fit) {
            match = (CaseMatch){fit, 1, entry->position};
        } else if (fit == match.fit && fit != FIT_NONE) {
            match = (CaseMatch){fit, match.count + 1, entry->position};
        }
    }
    return match;
}

CaseMatch case_index_find(const CaseIndex *index, const Case *subject)
{
    Entry wanted = entry_of(subject, index->left_out);
    CaseMatch match = find_entry(index, &wanted);
    case_clear(&wanted.plain);
    return match;
}

bool case_index_has_kin(const CaseIndex *index, const Case *subject)
{
    if (index->count == 0) {
        return false;
    }
    Entry wanted = entry_of(subject, index->left_out);
    bool has_kin = g_hash_table_contains(index->lasts, &wanted);
    case_clear(&wanted.plain);
    return has_kin;
}
