/* A small map from names to JSON values, kept sorted: a case's params, a run's env, tags. */
#ifndef GEMMWATCH_FIELDS_H
#define GEMMWATCH_FIELDS_H

#include "gemmwatch/json.h"

enum {
    FIELDS_MAX = 256,
    FIELD_NAME_MAX_BYTES = 128,
    FIELD_VALUE_MAX_BYTES = 65536,
};

typedef enum {
    FIELD_TEXT,
    FIELD_NUMBER,
    FIELD_BOOL,
    FIELD_JSON, /* a list or an object */
} FieldKind;

/* Maps share equal fields, so one that is in a map never changes. */
typedef struct {
    char *name;
    FieldKind kind;
    char *text;    /* a string's own text; for the other kinds, canonical JSON */
    double number; /* a number's value; 1 or 0 for a bool */
    guint hash;    /* set by the map, like the next */
    int owner_count;
} Field;

/* Zeroed, it is empty. A field lasts until it is replaced or removed. */
typedef struct {
    const Field **items;
    guint count;
    guint initials; /* a bit for each name's first letter, so that most absent names cost nothing */
} Fields;

void fields_clear(Fields *fields);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fields, fields_clear)
Fields fields_copy(const Fields *fields); /* costs nothing until either is changed */

const Field *fields_find(const Fields *fields, const char *name);
const char *fields_text(const Fields *fields, const char *name); /* NULL when absent */
double fields_number(const Fields *fields, const char *name);    /* NAN unless a number */
bool fields_equal(const Fields *left, const Fields *right);
guint fields_hash(const Fields *fields);

void fields_set(Fields *fields, const Field *field);
void fields_rename(Fields *fields, const Field *field, const char *name);
void fields_set_text(Fields *fields, const char *name, const char *text);
void fields_set_number(Fields *fields, const char *name, double number);
void fields_set_bool(Fields *fields, const char *name, bool flag);
void fields_set_json(Fields *fields, const char *name, const cJSON *value);

/* For a value typed on a command line: a number or a bool where it reads as one, else text. */
void fields_set_typed(Fields *fields, const char *name, const char *text);
void fields_remove(Fields *fields, const char *name);

/* Adds the members of the object `parent[name]`, if there is one. Null members are left out. */
bool fields_read(Fields *fields, const cJSON *parent, const char *name, GError **error);

/* Adds the members of an object that this program wrote. */
void fields_load(Fields *fields, const char *json_text);

/* Canonical JSON: equal maps give equal text. */
const char *fields_json(const Fields *fields); /* lasts until a change */
void fields_add_to_json(const Fields *fields, cJSON *parent, const char *name);

/* "k=64 m=128", for people. */
char *fields_describe(const Fields *fields);

#endif
