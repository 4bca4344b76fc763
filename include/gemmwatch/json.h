/* cJSON made strict on the way in and lossless on the way out. */
#ifndef GEMMWATCH_JSON_H
#define GEMMWATCH_JSON_H

#include <cjson/cJSON.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

enum {
    JSON_DEPTH_MAX = 32
};

/*
 * Parses exactly one value. Refuses what cJSON would misread: trailing text, repeated keys,
 * invalid UTF-8, NUL characters and numbers beyond a double. Errors give the line and column.
 */
cJSON *json_parse(const char *text, size_t size_bytes, GError **error);

/* A text that is read a value at a time. */
typedef struct {
    const char *text;
    size_t size_bytes;
    size_t offset; /* of what is next */
} JsonText;

typedef struct {
    JsonText items;
    size_t count;
} JsonList;

/*
 * Parses the next value likewise. A tree is ten times the size of its text, so an object's list of
 * that name is left empty, and `list` is set to read its items from. The name may be NULL.
 */
cJSON *json_parse_apart(JsonText *source, const char *list_name, JsonList *list, GError **error);

/* Moves to a list's first item or its next. False after the last, and with `error` set. */
bool json_step(JsonText *source, bool is_first, GError **error);

/* An item of a JsonList. */
cJSON *json_parse_item(JsonText *source, GError **error);
bool json_expect_end(const JsonText *source, GError **error);

/* Whether the text starts an object in which such a list begins. */
bool json_has_list(const char *text, size_t size_bytes, const char *list_name);

/* One line, to be freed with g_free. Build numbers with json_number, or they may lose digits. */
char *json_print(const cJSON *json);

/* Reading. A member that is null counts as absent, and an absent one leaves its output alone. */
const cJSON *json_member(const cJSON *object, const char *name);
bool json_expect_object(const cJSON *json, const char *const *allowed_names, GError **error);
bool json_read_text(const cJSON *object, const char *name, size_t max_bytes, char **text,
                    GError **error);
bool json_read_name(const cJSON *object, const char *name, size_t max_bytes, const char **text,
                    GError **error); /* the same, for a string of name.h */
bool json_read_integer(const cJSON *object, const char *name, int64_t minimum, int64_t maximum,
                       int64_t *integer, GError **error);
bool json_read_bool(const cJSON *object, const char *name, bool *flag, GError **error);

/* Reads one of the NULL-terminated `choices`, in any letter case, and gives its position. */
bool json_read_choice(const cJSON *object, const char *name, const char *const *choices,
                      int *choice, GError **error);

/* "a string", "a list" and so on, for error messages. */
const char *json_kind_name(const cJSON *json);

/* Writing. A number that is not finite becomes null. */
cJSON *json_number(double number);
void json_add_number(cJSON *object, const char *name, double number);
void json_add_text_or_null(cJSON *object, const char *name, const char *text);
void json_add_text_if_present(cJSON *object, const char *name, const char *text);
void json_add_text_list(cJSON *object, const char *name, const GPtrArray *texts);
cJSON *json_append_object(cJSON *array);

/*
 * For lists of thousands, whose trees would cost more than all else: members written straight after
 * an opening brace or another member. Names must need no escaping.
 */
void json_put_name(GString *out, const char *name);
void json_put_raw(GString *out, const char *name, const char *json_text);
void json_put_number(GString *out, const char *name, double number);
void json_put_text(GString *out, const char *name, const char *text); /* nothing if it is NULL */

/* Appends `text` as a quoted JSON string. */
void json_append_quoted(GString *out, const char *text);
void json_append_number(GString *out, double number);

#endif
