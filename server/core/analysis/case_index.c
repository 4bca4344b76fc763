#include "case_index.h"

/* What sources often do not say. Any other parameter that only one case has keeps them apart. */
static const char *const unstatable[] = {"dtype", "out_dtype", "layout", "in_place", "ranks"};

enum {
    UNSTATABLE_COUNT = G_N_ELEMENTS(unstatable)
};

typedef struct {
    char *bucket_key; /* the plain form, less the unstatable parameters */
    char *stated[UNSTATABLE_COUNT];
    bool has_pass;
    guint position;
} Entry;

struct CaseIndex {
    const GPtrArray *left_out;
    GPtrArray *entries;
    GHashTable *buckets; /* bucket_key to a GPtrArray of borrowed entries */
};

static void entry_free(Entry *entry)
{
    g_free(entry->bucket_key);
    for (size_t i = 0; i < UNSTATABLE_COUNT; i++) {
        g_free(entry->stated[i]);
    }
    g_free(entry);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Entry, entry_free)

static Entry *entry_new(const Case *subject, const GPtrArray *left_out)
{
    g_auto(Case) joined = case_copy(subject);
    for (guint i = 0; left_out != NULL && i < left_out->len; i++) {
        fields_remove(&joined.params, left_out->pdata[i]);
    }
    g_auto(Case) plain = case_plain_form(&joined);

    Entry *entry = g_new0(Entry, 1);
    entry->has_pass = case_pass(&joined) != PASS_NONE;
    for (size_t i = 0; i < UNSTATABLE_COUNT; i++) {
        entry->stated[i] = g_strdup(case_param_or_default(&plain, unstatable[i]));
    }
    for (size_t i = 0; i < UNSTATABLE_COUNT; i++) {
        fields_remove(&plain.params, unstatable[i]);
    }
    entry->bucket_key = case_key(&plain);
    return entry;
}

CaseIndex *case_index_new(const GPtrArray *left_out)
{
    CaseIndex *index = g_new0(CaseIndex, 1);
    index->left_out = left_out;
    index->entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    index->buckets =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    return index;
}

void case_index_free(CaseIndex *index)
{
    g_hash_table_unref(index->buckets);
    g_ptr_array_unref(index->entries);
    g_free(index);
}

void case_index_add(CaseIndex *index, const Case *subject)
{
    Entry *entry = entry_new(subject, index->left_out);
    entry->position = index->entries->len;
    g_ptr_array_add(index->entries, entry);

    GPtrArray *bucket = g_hash_table_lookup(index->buckets, entry->bucket_key);
    if (bucket == NULL) {
        bucket = g_ptr_array_new();
        g_hash_table_insert(index->buckets, entry->bucket_key, bucket);
    }
    g_ptr_array_add(bucket, entry);
}

static Fit fit_of(const Entry *left, const Entry *right)
{
    Fit fit = left->has_pass == right->has_pass ? FIT_EXACT : FIT_PLAIN_FORM;
    for (size_t i = 0; i < UNSTATABLE_COUNT; i++) {
        if (g_strcmp0(left->stated[i], right->stated[i]) == 0) {
            continue;
        }
        if (left->stated[i] != NULL && right->stated[i] != NULL) {
            return FIT_NONE;
        }
        fit = FIT_UNSTATED;
    }
    return fit;
}

static CaseMatch find_entry(const CaseIndex *index, const Entry *wanted)
{
    CaseMatch match = {.fit = FIT_NONE};
    const GPtrArray *bucket = g_hash_table_lookup(index->buckets, wanted->bucket_key);
    for (guint i = 0; bucket != NULL && i < bucket->len; i++) {
        const Entry *entry = bucket->pdata[i];
        Fit fit = fit_of(entry, wanted);
        if (fit < match.fit) {
            match = (CaseMatch){fit, 1, entry->position};
        } else if (fit == match.fit && fit != FIT_NONE) {
            match.count++;
        }
    }
    return match;
}

CaseMatch case_index_find(const CaseIndex *index, const Case *subject)
{
    g_autoptr(Entry) wanted = entry_new(subject, index->left_out);
    return find_entry(index, wanted);
}

CaseMatch case_index_find_from(const CaseIndex *index, const CaseIndex *other, guint position)
{
    return find_entry(index, other->entries->pdata[position]);
}
