/* The lossless way out of cJSON. */
#include "gemmwatch/json.h"

#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

char *json_print(const cJSON *json)
{
    return cJSON_PrintUnformatted(json);
}

/* cJSON's own printing changes the last digit of about one double in twenty. */
cJSON *json_number(double number)
{
    char text[NUMBER_TEXT_BYTES];
    return isfinite(number) ? cJSON_CreateRaw(text_from_number(number, text)) : cJSON_CreateNull();
}

void json_add_number(cJSON *object, const char *name, double number)
{
    cJSON_AddItemToObject(object, name, json_number(number));
}

void json_add_text_or_null(cJSON *object, const char *name, const char *text)
{
    cJSON_AddItemToObject(object, name, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void json_add_text_if_present(cJSON *object, const char *name, const char *text)
{
    if (text != NULL) {
        cJSON_AddStringToObject(object, name, text);
    }
}

void json_add_text_list(cJSON *object, const char *name, const GPtrArray *texts)
{
    cJSON *list = cJSON_AddArrayToObject(object, name);
    for (guint i = 0; i < texts->len; i++) {
        cJSON_AddItemToArray(list, cJSON_CreateString(texts->pdata[i]));
    }
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

/* Case keys are built with this, so it cannot follow changes in how a library escapes. */
void json_append_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const char *at = text; *at != '\0';) {
        const char *plain = at;
        while ((unsigned char)*at >= ' ' && *at != '"' && *at != '\\') {
            at++;
        }
        text_append(out, plain, (size_t)(at - plain));
        if (*at != '\0') {
            g_string_append_printf(out, (unsigned char)*at < ' ' ? "\\u%04x" : "\\%c", *at);
            at++;
        }
    }
    g_string_append_c(out, '"');
}

void json_put_name(GString *out, const char *name)
{
    if (out->str[out->len - 1] != '{') {
        g_string_append_c(out, ',');
    }
    g_string_append_c(out, '"');
    text_append(out, name, strlen(name));
    text_append(out, "\":", 2);
}

void json_put_raw(GString *out, const char *name, const char *json_text)
{
    json_put_name(out, name);
    text_append(out, json_text, strlen(json_text));
}

void json_append_number(GString *out, double number)
{
    char buffer[NUMBER_TEXT_BYTES];
    const char *text = isfinite(number) ? text_from_number(number, buffer) : "null";
    text_append(out, text, strlen(text));
}

void json_put_number(GString *out, const char *name, double number)
{
    json_put_name(out, name);
    json_append_number(out, number);
}

void json_put_text(GString *out, const char *name, const char *text)
{
    if (text != NULL) {
        json_put_name(out, name);
        json_append_quoted(out, text);
    }
}
