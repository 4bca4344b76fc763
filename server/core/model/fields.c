#include "gemmwatch/fields.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

static void field_clear(Field *field)
{
    g_free(field->name);
    g_free(field->text);
}

static Field field_copy(const Field *field)
{
    return (Field){g_strdup(field->name), field->kind, g_strdup(field->text), field->number};
}

void fields_clear(Fields *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        field_clear(&fields->items[i]);
    }
    g_free(fields->items);
    *fields = (Fields){0};
}

Fields fields_copy(const Fields *fields)
{
    Fields copy = {g_new(Field, fields->count), fields->count};
    for (size_t i = 0; i < fields->count; i++) {
        copy.items[i] = field_copy(&fields->items[i]);
    }
    return copy;
}

const Field *fields_find(const Fields *fields, const char *name)
{
    for (size_t i = 0; i < fields->count; i++) {
        if (strcmp(fields->items[i].name, name) == 0) {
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
    for (size_t i = 0; left->count == right->count && i < left->count; i++) {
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
    size_t position = 0;
    while (position < fields->count && strcmp(fields->items[position].name, copy.name) < 0) {
        position++;
    }
    if (position < fields->count && strcmp(fields->items[position].name, copy.name) == 0) {
        field_clear(&fields->items[position]);
    } else {
        fields->items = g_renew(Field, fields->items, fields->count + 1);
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
        fields_append_json(&members, out);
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

void fields_append_json(const Fields *fields, GString *out)
{
    g_string_append_c(out, '{');
    for (size_t i = 0; i < fields->count; i++) {
        const Field *field = &fields->items[i];
        g_string_append(out, i > 0 ? "," : "");
        json_append_quoted(out, field->name);
        g_string_append_c(out, ':');
        if (field->kind == FIELD_TEXT) {
            json_append_quoted(out, field->text);
        } else {
            g_string_append(out, field->text);
        }
    }
    g_string_append_c(out, '}');
}

char *fields_print(const Fields *fields)
{
    GString *text = g_string_sized_new(128);
    fields_append_json(fields, text);
    return g_string_free(text, FALSE);
}

void fields_add_to_json(const Fields *fields, cJSON *parent, const char *name)
{
    g_autofree char *text = fields_print(fields);
    cJSON_AddRawToObject(parent, name, text);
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
