/* The CSV and JSON files of rccl-tests, with a record for each placement. Its text is nccl-tests'.
 */
#include "../delimited.h"
#include "../foreign_json.h"
#include "../sheet.h"
#include "collective.h"

#include <string.h>

static Pattern header_line = {.source = "^\\W*numCycle\\W.*\\binplace\\b"};

/* `ranks` counts GPUs, as does `gpus` in a build without MPI. */
static Case record_case(const Sheet *sheet, const char *name)
{
    const char *op = collective_named_in(name);
    Case subject = case_new(op != NULL ? op : name);
    double ranks = sheet_count(sheet, sheet_text(sheet, "ranks") != NULL ? "ranks" : "gpus");
    if (ranks >= 1) {
        fields_set_number(&subject.params, "ranks", ranks);
    }
    fields_set_number(&subject.params, "bytes", sheet_count(sheet, "size"));
    if (sheet_text(sheet, "inplace") != NULL) {
        fields_set_bool(&subject.params, "in_place",
                        sheet_count(sheet, "inplace") == 1 || sheet_is(sheet, "inplace", "true"));
    }
    if (sheet_text(sheet, "type") != NULL) {
        fields_set_text(&subject.params, "dtype", sheet_text(sheet, "type"));
    }
    if (sheet_text(sheet, "redop") != NULL && !sheet_is(sheet, "redop", "none")) {
        fields_set_text(&subject.params, "redop", sheet_text(sheet, "redop"));
    }
    return subject;
}

static void add_record(const Sheet *sheet, Import *import)
{
    const char *name = sheet_text(sheet, sheet_text(sheet, "name") ? "name" : "collective");
    Printed time_us = sheet_number(sheet, "time");
    double size_bytes = sheet_count(sheet, "size");
    if (name == NULL || !(size_bytes >= 0)) {
        import_warn(import, import->line_number, "skipped: a record has no collective or no size");
        return;
    }
    if (!import_is_time(import, name, time_us.value)) {
        return;
    }
    g_autoptr(Run) header = import_header("rccl");
    Result *result = import_add_result(import_run_like(import, header), record_case(sheet, name));
    result_add_sample(result, import_checked_time(import, import->line_number, time_us,
                                                  sheet_number(sheet, "algbw"),
                                                  size_bytes / BYTES_PER_US_AT_1_GB_PER_S) /
                                  1e6);
    double wrong_count = sheet_count(sheet, "wrong");
    if (wrong_count > 0) {
        g_autofree char *reason = g_strdup_printf("%g elements were wrong", wrong_count);
        result_set_check(result, CHECK_FAILED, reason);
    } else if (wrong_count == 0) {
        result_set_check(result, CHECK_PASSED, NULL);
    }
}

/* One version's header leaves out `nodes`, which its rows have. */
static void mend_header(Sheet *sheet, const char *row)
{
    g_autoptr(GPtrArray) cells = delimited_split(row, sheet->separator);
    guint position = 0;
    if (cells != NULL && cells->len > sheet->keys->len &&
        *(const char *)cells->pdata[sheet->keys->len] != '\0' &&
        !text_list_contains(sheet->keys, "nodes") &&
        g_ptr_array_find_with_equal_func(sheet->keys, "ranks", g_str_equal, &position)) {
        g_ptr_array_insert(sheet->keys, (gint)position, g_strdup("nodes"));
    }
}

static bool has_header(const char *text)
{
    return pattern_in_any_line(&header_line, "numcycle", text) &&
           strstr(text, "\"numcycle\":") == NULL;
}

static bool parse_text(const char *text, Import *import, GError **error)
{
    g_auto(Sheet) sheet = {0};
    g_auto(Lines) lines = lines_of(text);
    while (!import_is_full(import) && lines_next(&lines)) {
        import->line_number = lines.number;
        if (strcasestr(lines.line->str, "numCycle") &&
            pattern_test(&header_line, lines.line->str)) {
            sheet_set_header(&sheet, lines.line->str);
        } else if (sheet.keys != NULL) {
            mend_header(&sheet, lines.line->str);
            if (sheet_read_row(&sheet, lines.line->str, import)) {
                add_record(&sheet, import);
            }
        }
    }
    return sheet.keys != NULL || nccl_tests_adapter.parse(text, import, error);
}

static bool is_record_or_list(const cJSON *value)
{
    const cJSON *record = cJSON_IsArray(value) ? value->child : value;
    return json_member(record, "inPlace") != NULL && cJSON_HasObjectItem(record, "busBw");
}

static void add_json_record(const cJSON *record, Import *import)
{
    g_auto(Sheet) sheet = {.keys = g_ptr_array_new_with_free_func(g_free),
                           .cells = g_ptr_array_new_with_free_func(g_free),
                           .decimal_mark = '.'};
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, record) {
        g_ptr_array_add(sheet.keys, text_letters_and_digits(member->string ? member->string : ""));
        g_ptr_array_add(sheet.cells, cJSON_IsString(member) ? g_strdup(member->valuestring)
                                                            : json_print(member));
    }
    add_record(&sheet, import);
}

static bool parse_records(const cJSON *value, Import *import, G_GNUC_UNUSED GError **error)
{
    if (!cJSON_IsArray(value)) {
        add_json_record(value, import);
        return true;
    }
    const cJSON *record = NULL;
    cJSON_ArrayForEach (record, value) {
        add_json_record(record, import);
    }
    return true;
}

const Adapter rccl_tests_adapter = {
    .name = "rccl-tests",
    .detect = has_header,
    .parse = parse_text,
    .detect_json = is_record_or_list,
    .parse_json = parse_records,
};
