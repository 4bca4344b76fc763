#include "gemmwatch/fields.h"

#include "field.h"
#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 5 /* a GEMM's usual parameters */
};

/* What `items` points into. Copies share it until one of them is changed. */
typedef struct {
    int owner_count;
    guint capacity;
    char *json; /* made at first need, since a case's key is asked for many times */
    const Field *items[];
} Block;

static Block *block_of(const Fields *fields)
{
    return (Block *)((char *)fields->items - offsetof(Block, items));
}

void fields_clear(Fields *fields)
{
    if (fields->items != NULL && g_atomic_int_dec_and_test(&block_of(fields)->owner_count)) {
        for (size_t i = 0; i < fields->count; i++) {
            field_release(fields->items[i]);
        }
        g_free(block_of(fields)->json);
        g_free(block_of(fields));
    }
    *fields = (Fields){0};
}

Fields fields_copy(const Fields *fields)
{
    if (fields->items != NULL) {
        g_atomic_int_inc(&block_of(fields)->owner_count);
    }
    return *fields;
}

/* Leaves the map with a block of its own that has room for `needed` fields. */
static void prepare_change(Fields *fields, size_t needed)
{
    Block *old = fields->items != NULL ? block_of(fields) : NULL;
    if (old != NULL && g_atomic_int_get(&old->owner_count) == 1 && needed <= old->capacity) {
        g_clear_pointer(&old->json, g_free);
        return;
    }
    size_t capacity = needed <= FIRST_CAPACITY ? FIRST_CAPACITY : needed + needed / 2;
    Block *block = g_malloc(sizeof(Block) + capacity * sizeof(Field *));
    *block = (Block){.owner_count = 1, .capacity = (guint)capacity};
    Fields own = {block->items, old != NULL ? fields->count : 0, fields->initials};
    for (size_t i = 0; i < own.count; i++) {
        block->items[i] = field_share(fields->items[i]);
    }
    fields_clear(fields);
    *fields = own;
}

static guint initial_of(const char *name)
{
    return 1U << ((unsigned char)name[0] % 32);
}

const Field *fields_find(const Fields *fields, const char *name)
{
    size_t count = (fields->initials & initial_of(name)) != 0 ? fields->count : 0;
    for (size_t i = 0; i < count; i++) {
        if (text_equal(fields->items[i]->name, name)) {
            return fields->items[i];
        }
    }
    return NULL;
}

const char *fields_text(const Fields *fields, const char *name)
{
    const Field *field = fields_find(fields, name);
    return field != NULL ? field->text : NULL;
}

double fields_number(const Fields *fields, const char *name)
{
    const Field *field = fields_find(fields, name);
    return field != NULL && field->kind == FIELD_NUMBER ? field->number : NAN;
}

bool fields_equal(const Fields *left, const Fields *right)
{
    for (size_t i = 0; left->count == right->count && i < left->count; i++) {
        if (left->items[i] != right->items[i] && !field_equal(left->items[i], right->items[i])) {
            return false;
        }
    }
    return left->count == right->count;
}

guint fields_hash(const Fields *fields)
{
    guint hash = 0;
    for (size_t i = 0; i < fields->count; i++) {
        hash += fields->items[i]->hash;
    }
    return hash;
}

void fields_set(Fields *fields, const Field *field)
{
    size_t position = fields->count;
    int order = 1;
    while (position > 0 && (order = strcmp(fields->items[position - 1]->name, field->name)) > 0) {
        position--;
    }
    if (order == 0 && field_equal(fields->items[position - 1], field)) {
        return;
    }

    /* Shared first, since `field` may point into the item that it replaces. */
    field = field_share(field);
    prepare_change(fields, fields->count + (order != 0));
    if (order == 0) {
        field_release(fields->items[--position]);
    } else {
        memmove(&fields->items[position + 1], &fields->items[position],
                (fields->count++ - position) * sizeof(Field *));
    }
    fields->items[position] = field;
    fields->initials |= initial_of(field->name);
}

static void set_parts(Fields *fields, const char *name, FieldKind kind, const char *text,
                      double number)
{
    fields_set(
        fields,
        &(Field){.name = (char *)name, .kind = kind, .text = (char *)text, .number = number});
}

void fields_rename(Fields *fields, const Field *field, const char *name)
{
    set_parts(fields, name, field->kind, field->text, field->number);
    fields_remove(fields, field->name);
}

void fields_set_text(Fields *fields, const char *name, const char *text)
{
    set_parts(fields, name, FIELD_TEXT, text, NAN);
}

void fields_set_number(Fields *fields, const char *name, double number)
{
    char text[NUMBER_TEXT_BYTES];
    set_parts(fields, name, FIELD_NUMBER, text_from_number(number, text), number);
}

void fields_set_bool(Fields *fields, const char *name, bool flag)
{
    set_parts(fields, name, FIELD_BOOL, flag ? "true" : "false", flag);
}

static void append_canonical(GString *out, const cJSON *value)
{
    char number[NUMBER_TEXT_BYTES];
    const cJSON *child = NULL;
    if (cJSON_IsObject(value)) {
        g_auto(Fields) members = {0};
        cJSON_ArrayForEach (child, value) {
            fields_set_json(&members, child->string, child);
        }
        g_string_append(out, fields_json(&members));
    } else if (cJSON_IsArray(value)) {
        g_string_append_c(out, '[');
        cJSON_ArrayForEach (child, value) {
            g_string_append(out, child == value->child ? "" : ",");
            append_canonical(out, child);
        }
        g_string_append_c(out, ']');
    } else if (cJSON_IsString(value)) {
        json_append_quoted(out, value->valuestring);
    } else if (cJSON_IsNumber(value)) {
        g_string_append(out, text_from_number(value->valuedouble, number));
    } else if (cJSON_IsBool(value)) {
        g_string_append(out, cJSON_IsTrue(value) ? "true" : "false");
    } else {
        g_string_append(out, "null");
    }
}

void fields_set_json(Fields *fields, const char *name, const cJSON *value)
{
    if (cJSON_IsString(value)) {
        fields_set_text(fields, name, value->valuestring);
    } else if (cJSON_IsNumber(value)) {
        fields_set_number(fields, name, value->valuedouble);
    } else if (cJSON_IsBool(value)) {
        fields_set_bool(fields, name, cJSON_IsTrue(value));
    } else if (!cJSON_IsNull(value)) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_canonical(text, value);
        set_parts(fields, name, FIELD_JSON, text->str, NAN);
    }
}

void fields_set_typed(Fields *fields, const char *name, const char *text)
{
    /* Only when nothing is lost: "1.10" and "007" are more likely a version and a name. */
    char canonical[NUMBER_TEXT_BYTES];
    double number = 0;
    if (text_to_number(text, &number) && g_str_equal(text_from_number(number, canonical), text)) {
        fields_set_number(fields, name, number);
    } else if (g_str_equal(text, "true") || g_str_equal(text, "false")) {
        fields_set_bool(fields, name, g_str_equal(text, "true"));
    } else {
        fields_set_text(fields, name, text);
    }
}

void fields_remove(Fields *fields, const char *name)
{
    size_t position = 0;
    while (position < fields->count && !text_equal(fields->items[position]->name, name)) {
        position++;
    }
    if (position == fields->count) {
        return;
    }
    prepare_change(fields, fields->count);
    field_release(fields->items[position]);
    fields->count--;
    memmove(&fields->items[position], &fields->items[position + 1],
            (fields->count - position) * sizeof(Field *));
}

static bool check_value(const cJSON *value, GError **error)
{
    if (cJSON_IsObject(value) && cJSON_GetArraySize(value) > FIELDS_MAX) {
        return error_invalid(error, "has more than %d members; leave some out", FIELDS_MAX);
    }
    if (cJSON_IsNumber(value) && fabs(value->valuedouble) > EXACT_INTEGER_MAX &&
        fabs(value->valuedouble) < (double)UINT64_MAX) {
        return error_invalid(error, "has an integer above 2^53, which JSON does not keep exactly; "
                                    "send it as a string");
    }
    const cJSON *child = NULL;
    cJSON_ArrayForEach (child, value) {
        if (!check_value(child, error)) {
            return false;
        }
    }
    return true;
}

static bool read_member(Fields *fields, const cJSON *member, GError **error)
{
    if (member->string[0] == '\0' || strlen(member->string) > FIELD_NAME_MAX_BYTES) {
        return error_invalid(error, "a name must be 1 to %d bytes long", FIELD_NAME_MAX_BYTES);
    }
    if (!check_value(member, error)) {
        return false;
    }
    fields_set_json(fields, member->string, member);
    const char *text = fields_text(fields, member->string);
    if (text != NULL && strlen(text) > FIELD_VALUE_MAX_BYTES) {
        return error_invalid(error, "is too long; shorten it to %d bytes", FIELD_VALUE_MAX_BYTES);
    }
    return true;
}

bool fields_read(Fields *fields, const cJSON *parent, const char *name, GError **error)
{
    const cJSON *object = json_member(parent, name);
    if (object != NULL && (!cJSON_IsObject(object) || cJSON_GetArraySize(object) > FIELDS_MAX)) {
        return error_invalid(error, "%s: must be an object of at most %d names and their values",
                             name, FIELDS_MAX);
    }
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, object) {
        if (!read_member(fields, member, error)) {
            g_autofree char *excerpt = text_excerpt(member->string);
            return error_prefix(error, "%s.%s: ", name, excerpt);
        }
    }
    return true;
}

void fields_load(Fields *fields, const char *json_text)
{
    g_autoptr(cJSON) object = cJSON_Parse(json_text);
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, object) {
        fields_set_json(fields, member->string, member);
    }
}

static char *write_json(const Fields *fields)
{
    GString *out = g_string_sized_new(128);
    g_string_append_c(out, '{');
    for (size_t i = 0; i < fields->count; i++) {
        const Field *field = fields->items[i];
        if (i > 0) {
            g_string_append_c(out, ',');
        }
        json_append_quoted(out, field->name);
        g_string_append_c(out, ':');
        if (field->kind == FIELD_TEXT) {
            json_append_quoted(out, field->text);
        } else {
            g_string_append(out, field->text);
        }
    }
    g_string_append_c(out, '}');
    return g_string_free(out, FALSE);
}

const char *fields_json(const Fields *fields)
{
    if (fields->count == 0) {
        return "{}";
    }
    /* Threads share the built-in catalogue's. */
    char **json = &block_of(fields)->json;
    if (g_atomic_pointer_get(json) == NULL) {
        char *written = write_json(fields);
        if (!g_atomic_pointer_compare_and_exchange(json, NULL, written)) {
            g_free(written);
        }
    }
    return g_atomic_pointer_get(json);
}

void fields_add_to_json(const Fields *fields, cJSON *parent, const char *name)
{
    cJSON_AddRawToObject(parent, name, fields_json(fields));
}

char *fields_describe(const Fields *fields)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < fields->count; i++) {
        g_string_append_printf(text, "%s%s=%s", i > 0 ? " " : "", fields->items[i]->name,
                               fields->items[i]->text);
    }
    return g_string_free(text, FALSE);
}
