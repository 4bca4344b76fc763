/* Typed members of a JSON object, with errors that name the member. */
#include "gemmwatch/json.h"

#include "gemmwatch/error.h"
#include "gemmwatch/name.h"
#include "gemmwatch/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *json_kind_name(const cJSON *json)
{
    if (cJSON_IsString(json)) {
        return "a string";
    }
    if (cJSON_IsNumber(json)) {
        return "a number";
    }
    if (cJSON_IsBool(json)) {
        return "true or false";
    }
    if (cJSON_IsArray(json)) {
        return "a list";
    }
    return cJSON_IsObject(json) ? "an object" : "null";
}

const cJSON *json_member(const cJSON *object, const char *name)
{
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNull(member) ? NULL : member;
}

bool json_expect_object(const cJSON *json, const char *const *allowed_names, GError **error)
{
    if (!cJSON_IsObject(json)) {
        return error_invalid(error, "expected an object, not %s", json_kind_name(json));
    }
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, json) {
        if (!text_is_among(allowed_names, member->string)) {
            g_autofree char *excerpt = text_excerpt(member->string);
            g_autofree char *allowed = g_strjoinv(", ", (char **)allowed_names);
            return error_invalid(error, "unknown field \"%s\"; the fields here are %s", excerpt,
                                 allowed);
        }
    }
    return true;
}

bool json_read_text(const cJSON *object, const char *name, size_t max_bytes, char **text,
                    GError **error)
{
    const cJSON *member = json_member(object, name);
    if (member == NULL) {
        return true;
    }
    if (!cJSON_IsString(member)) {
        return error_invalid(error, "%s: must be a string in double quotes, not %s", name,
                             json_kind_name(member));
    }
    if (strlen(member->valuestring) > max_bytes) {
        return error_invalid(error, "%s: is %zu bytes long; shorten it to %zu", name,
                             strlen(member->valuestring), max_bytes);
    }

    /* A shell's $(...) or an unset variable leaves blanks, which must not make a new name. */
    g_autofree char *trimmed = g_strstrip(g_strdup(member->valuestring));
    if (trimmed[0] != '\0') {
        text_replace(text, trimmed);
    }
    return true;
}

bool json_read_name(const cJSON *object, const char *name, size_t max_bytes, const char **text,
                    GError **error)
{
    char *read = NULL;
    bool is_read = json_read_text(object, name, max_bytes, &read, error);
    if (read != NULL) {
        name_take(text, read);
    }
    return is_read;
}

bool json_read_integer(const cJSON *object, const char *name, int64_t minimum, int64_t maximum,
                       int64_t *integer, GError **error)
{
    const cJSON *member = json_member(object, name);
    if (member == NULL) {
        return true;
    }
    double number = cJSON_IsNumber(member) ? member->valuedouble : NAN;
    if (number != floor(number) || number < (double)minimum || number > (double)maximum) {
        return error_invalid(error, "%s: must be a whole number from %" PRId64 " to %" PRId64, name,
                             minimum, maximum);
    }
    *integer = (int64_t)number;
    return true;
}

bool json_read_bool(const cJSON *object, const char *name, bool *flag, GError **error)
{
    const cJSON *member = json_member(object, name);
    if (member == NULL) {
        return true;
    }
    if (!cJSON_IsBool(member)) {
        return error_invalid(error, "%s: must be true or false, not %s", name,
                             json_kind_name(member));
    }
    *flag = cJSON_IsTrue(member);
    return true;
}

bool json_read_choice(const cJSON *object, const char *name, const char *const *choices,
                      int *choice, GError **error)
{
    const cJSON *member = json_member(object, name);
    if (member == NULL) {
        return true;
    }
    for (int i = 0; cJSON_IsString(member) && choices[i] != NULL; i++) {
        if (g_ascii_strcasecmp(member->valuestring, choices[i]) == 0) {
            *choice = i;
            return true;
        }
    }
    g_autofree char *allowed = g_strjoinv(", ", (char **)choices);
    return error_invalid(error, "%s: must be one of %s", name, allowed);
}
