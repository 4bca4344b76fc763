/*
 * A sweep of 100,000 shapes has a few hundred distinct sizes. Each thread remembers the fields that
 * it made lately, and hands them out again.
 */
#include "field.h"

#include "gemmwatch/text.h"

#include <string.h>

enum {
    RECENT_BITS = 12,
    RECENT_COUNT = 1 << RECENT_BITS,
    RECENT_TEXT_MAX_BYTES = 128,
};

static void forget_recent(gpointer data)
{
    const Field **recent = data;
    for (size_t i = 0; i < RECENT_COUNT; i++) {
        g_clear_pointer(&recent[i], field_release);
    }
    g_free(data);
}

static const Field **recent_fields(void)
{
    static GPrivate key = G_PRIVATE_INIT(forget_recent);
    const Field **recent = g_private_get(&key);
    if (recent == NULL) {
        recent = g_new0(const Field *, RECENT_COUNT);
        g_private_set(&key, (gpointer)recent);
    }
    return recent;
}

/* A map's hash is the sum of its fields', so every bit has to depend on all of the text. */
static guint hash_of(const Field *field)
{
    guint64 hash = ((guint64)g_str_hash(field->name) << 32) + g_str_hash(field->text) + field->kind;
    hash *= G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    hash = (hash ^ (hash >> 32)) * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    return (guint)(hash >> 32);
}

/* The name and the text lie after it, in one allocation. */
static Field *field_new(const Field *source, guint hash)
{
    size_t name_bytes = strlen(source->name) + 1;
    size_t text_bytes = strlen(source->text) + 1;
    Field *field = g_malloc(sizeof(Field) + name_bytes + text_bytes);
    char *name = (char *)(field + 1);
    char *text = mempcpy(name, source->name, name_bytes);
    memcpy(text, source->text, text_bytes);
    *field = (Field){name, source->kind, text, source->number, hash, 1};
    return field;
}

static const Field *add_owner(const Field *field)
{
    g_atomic_int_inc(&((Field *)field)->owner_count);
    return field;
}

const Field *field_share(const Field *field)
{
    /* A caller's own struct, even one copied from a shared field, has its name elsewhere. */
    if (field->name == (const char *)(field + 1)) {
        return add_owner(field);
    }
    guint hash = hash_of(field);
    const Field **pair = &recent_fields()[(hash % RECENT_COUNT) & ~1U];
    for (int i = 0; i < 2; i++) {
        if (pair[i] != NULL && pair[i]->hash == hash && field_equal(pair[i], field)) {
            return add_owner(pair[i]);
        }
    }
    const Field *made = field_new(field, hash);
    if (strlen(made->text) <= RECENT_TEXT_MAX_BYTES) {
        g_clear_pointer(&pair[1], field_release);
        pair[1] = pair[0];
        pair[0] = add_owner(made);
    }
    return made;
}

void field_release(const Field *field)
{
    if (g_atomic_int_dec_and_test(&((Field *)field)->owner_count)) {
        g_free((Field *)field);
    }
}

bool field_equal(const Field *left, const Field *right)
{
    return left == right || (left->kind == right->kind && text_equal(left->text, right->text) &&
                             text_equal(left->name, right->name));
}
