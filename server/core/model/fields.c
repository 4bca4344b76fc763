#include "gemmwatch/fields.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 8
};

/* What `items` points into. Copies share it until one of them is changed. */
typedef struct {
    gatomicrefcount owner_count;
    size_t capacity;
    char *json; /* made at first need, since a case's key is asked for many times */
    Field items[];
} Block;

static Block *block_of(const Fields *fields)
{
    return (Block *)((char *)fields->items - offsetof(Block, items));
}

/* The text lies after the name, in one allocation. */
static Field field_copy(const Field *field)
{
    size_t name_bytes = strlen(field->name) + 1;
    size_t text_bytes = strlen(field->text) + 1;
    char *name = g_malloc(name_bytes + text_bytes);
    char *text = mempcpy(name, field->name, name_bytes);
    memcpy(text, field->text, text_bytes);
    return (Field){name, field->kind, text, field->number};
}

static void field_clear(Field *field)
{
    g_free(field->name);
}

void fields_clear(Fields *fields)
{
    if (fields->items != NULL && g_atomic_ref_count_dec(&block_of(fields)->owner_count)) {
        for (size_t i = 0; i < fields->count; i++) {
            field_clear(&fields->items[i]);
        }
        g_free(block_of(fields)->json);
        g_free(block_of(fields));
    }
    *fields = (Fields){0};
}

Fields fields_copy(const Fields *fields)
{
    if (fields->items != NULL) {
        g_atomic_ref_count_inc(&block_of(fields)->owner_count);
    }
    return *fields;
}

/* Leaves the map with a block of its own that has room for one more. */
static void prepare_change(Fields *fields)
{
    size_t capacity = MAX(fields->count + 1 + fields->count / 2, FIRST_CAPACITY);
    size_t size_bytes = sizeof(Block) + capacity * sizeof(Field);
    Block *block = fields->items != NULL ? block_of(fields) : NULL;
    if (block != NULL && g_atomic_ref_count_compare(&block->owner_count, 1)) {
        g_clear_pointer(&block->json, g_free);
        if (block->capacity == fields->count) {
            block = g_realloc(block, size_bytes);
            block->capacity = capacity;
            fields->items = block->items;
        }
        return;
    }

    block = g_malloc(size_bytes);
    *block = (Block){.capacity = capacity};
    g_atomic_ref_count_init(&block->owner_count);
    size_t count = fields->items != NULL ? fields->count : 0;
    for (size_t i = 0; i < count; i++) {
        block->items[i] = field_copy(&fields->items[i]);
    }
    fields_clear(fields);
    *fields = (Fields){block->items, count};
}

const Field *fields_find(const Fields *fields, const char *name)
{
    for (size_t i = 0; i < fields->count; i++) {
        if (text_equal(fields->items[i].name, name)) {
            return &fields->items[i];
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
    for (size_t i = 0;
         left->items != right->items && left->count == right->count && i < left->count; i++) {
        const Field *first = &left->items[i];
        const Field *second = &right->items[i];
        if (first->kind != second->kind || !g_str_equal(first->text, second->text) ||
            !g_str_equal(first->name, second->name)) {
            return false;
        }
    }
    return left->count == right->count;
}

void fields_set(Fields *fields, const Field *field)
{
    /* Copied first, since `field` may point into the item that it replaces. */
    Field copy = field_copy(field);
    prepare_change(fields);
    size_t position = 0;
    while (position < fields->count && strcmp(fields->items[position].name, copy.name) < 0) {
        position++;
    }
    if (position < fields->count && strcmp(fields->items[position].name, copy.name) == 0) {
        field_clear(&fields->items[position]);
    } else {
        memmove(&fields->items[position + 1], &fields->items[position],
                (fields->count - position) * sizeof(Field));
        fields->count++;
    }
    fields->items[position] = copy;
}

static void set_parts(Fields *fields, const char *name, FieldKind kind, const char *text,
                      double number)
{
    fields_set(fields, &(Field){(char *)name, kind, (char *)text, number});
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
    const Field *field = fields_find(fields, name);
    if (field == NULL) {
        return;
    }
    size_t position = (size_t)(field - fields->items);
    prepare_change(fields);
    field_clear(&fields->items[position]);
    fields->count--;
    memmove(&fields->items[position], &fields->items[position + 1],
            (fields->count - position) * sizeof(Field));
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
        const Field *field = &fields->items[i];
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
        g_string_append_printf(text, "%s%s=%s", i > 0 ? " " : "", fields->items[i].name,
                               fields->items[i].text);
    }
    return g_string_free(text, FALSE);
}
