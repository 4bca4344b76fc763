/* The way from a file's bytes to the adapter that reads them. */
#ifndef CORE_IMPORT_SOURCE_H
#define CORE_IMPORT_SOURCE_H

#include "adapter.h"

enum {
    LINE_WARNINGS_MAX = 100
};

typedef struct {
    const char *text;
    const char *cleaned; /* the same lines after log_clean; NULL if it was told by its ends */
} Source;

typedef struct {
    const Adapter *adapter;
    bool is_json;
    bool is_last_resort; /* nothing fitted, but this adapter can say what is wrong */
} Choice;

/* unpack.c: text_decode, after gzip if there is any. */
char *source_unpack(const char *bytes, size_t size_bytes, const ImportOptions *options,
                    GError **error);

/* ending.c: refuses a text that shows signs of being cut off in its last line, once it is read. */
bool source_check_ending(const Source *source, bool is_log, Import *import, GError **error);

/* detect.c. The format must have been checked before the choice. */
bool source_check_format(const ImportOptions *options, GError **error);
bool source_choose(const Source *source, const ImportOptions *options, Choice *choice,
                   GError **error);

/* A run document or a long table, told without reading it all. Otherwise its adapter is NULL. */
Choice source_choose_by_ends(const char *text, const ImportOptions *options);

/* run_document.c */
bool run_document_starts(const char *text);

/* The text in which to look for JSON values. */
const char *source_json_text(const Source *source);

#endif
