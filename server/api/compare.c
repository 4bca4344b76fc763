/* /api/compare, whole or in the parts that a page shows. */
#include "handlers.h"

#include "claim.h"
#include "gemmwatch/report.h"

enum {
    ROW_PAGE_MAX = 1000,
    REPORT_BYTES_PER_ROW = 768,
};

Snapshot *request_snapshot(const HttpRequest *request, const Fields *question, bool keeps,
                           GError **error)
{
    const Access *access = request_access(request);
    SnapshotRequest wanted = {.pool = access->pool,
                              .project_id = access->project->id,
                              .asked = {.suite = fields_text(question, "suite"),
                                        .baseline = fields_text(question, "baseline"),
                                        .candidate = fields_text(question, "candidate"),
                                        .threshold = fields_text(question, "threshold")},
                              .name = fields_text(question, "snapshot"),
                              .keeps = keeps};
    return snapshot_open(access->api->snapshots, &wanted, error);
}

RowChoice question_row_choice(const Fields *question)
{
    return (RowChoice){.filter = fields_text(question, "filter"),
                       .cases = fields_text(question, "cases"),
                       .verdict = fields_text(question, "verdict"),
                       .code = fields_text(question, "code"),
                       .sort = fields_text(question, "sort")};
}

static void add_gate_header(const Comparison *comparison, HttpResponse *response)
{
    if (comparison->decision.gate != GATE_NONE) {
        fields_set_text(&response->headers, REPORT_GATE_HEADER,
                        gate_names[comparison->decision.gate]);
    }
}

static bool write_listed(Snapshot *snapshot, const RowChoice *choice, const ReportFormat *format,
                         GString *out, GError **error)
{
    const Listing *listing = snapshot_list(snapshot, choice, error);
    if (listing == NULL) {
        return false;
    }
    Comparison view = listing_view(snapshot_comparison(snapshot), listing);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new();
    g_ptr_array_extend(warnings, view.warnings, NULL, NULL);
    g_autofree char *warning = g_strdup_printf(
        "a filter leaves %u of the %u rows; the summary and the gate are of them all",
        listing->rows->len, view.rows->len);
    view.warnings = warnings;
    if (listing->rows->len < view.rows->len) {
        g_ptr_array_add(warnings, warning);
    }
    format->write(&view, out);
    return true;
}

bool compare_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    const char *format_name = request_query(request, "format");
    const ReportFormat *format = report_format_find(format_name ? format_name : "json", error);
    RowChoice choice = question_row_choice(&request->query);
    bool is_listed = row_choice_narrows(&choice) || choice.sort != NULL;
    if (format == NULL) {
        return false;
    }
    if (is_listed && g_str_equal(format->name, "junit")) {
        return error_invalid(error, "format: junit has every case, so it takes no filter or sort");
    }
    g_autoptr(Snapshot) snapshot = request_snapshot(request, &request->query, false, error);
    if (snapshot == NULL) {
        return false;
    }

    /* The claims of one that was just computed cover its report. */
    const Comparison *comparison = snapshot_comparison(snapshot);
    if (claim_total_bytes() == 0 &&
        !claim_memory((size_t)comparison->rows->len * REPORT_BYTES_PER_ROW, error)) {
        return false;
    }
    if (!is_listed) {
        format->write(comparison, response->body);
    } else if (!write_listed(snapshot, &choice, format, response->body, error)) {
        return false;
    }
    response->content_type = format->content_type;
    add_gate_header(comparison, response);
    return true;
}

bool compare_get_summary(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(Snapshot) snapshot = request_snapshot(request, &request->query, true, error);
    if (snapshot == NULL) {
        return false;
    }
    response->content_type = REPORT_JSON_TYPE;
    report_write_summary(snapshot_comparison(snapshot), snapshot_name(snapshot), response->body);
    add_gate_header(snapshot_comparison(snapshot), response);
    return true;
}

static bool read_page(const HttpRequest *request, RowPage *page, GError **error)
{
    const char *by = request_query(request, "by");
    const char *offset_text = request_query(request, "offset");
    int64_t offset = 0;
    int64_t limit = ROW_PAGE_DEFAULT;
    if (by != NULL && !g_str_equal(by, "shape")) {
        return error_invalid(error, "by: must be shape");
    }
    if (offset_text != NULL && !text_to_integer(offset_text, 0, G_MAXINT, &offset)) {
        return error_invalid(error, "offset: must be a whole number from 0");
    }
    bool is_read = request_limit(request, ROW_PAGE_MAX, &limit, error);
    *page = (RowPage){.offset = (guint)offset, .limit = (guint)limit, .is_of_shapes = by != NULL};
    return is_read;
}

bool compare_get_rows(const HttpRequest *request, HttpResponse *response, GError **error)
{
    RowPage page = {0};
    RowChoice choice = question_row_choice(&request->query);
    g_autoptr(Snapshot) snapshot = read_page(request, &page, error)
                                       ? request_snapshot(request, &request->query, false, error)
                                       : NULL;
    const Listing *listing = snapshot != NULL ? snapshot_list(snapshot, &choice, error) : NULL;
    if (listing == NULL) {
        return false;
    }
    response->content_type = REPORT_JSON_TYPE;
    report_write_page(snapshot_comparison(snapshot), listing, page, response->body);
    g_string_append_c(response->body, '\n');
    return true;
}

bool compare_get_charts(const HttpRequest *request, HttpResponse *response, GError **error)
{
    RowChoice choice = question_row_choice(&request->query);
    choice.sort = "speedup";
    g_autoptr(Snapshot) snapshot = request_snapshot(request, &request->query, false, error);
    const Listing *listing = snapshot != NULL ? snapshot_list(snapshot, &choice, error) : NULL;
    if (listing == NULL) {
        return false;
    }
    const char *axes[] = {request_query(request, "x"), request_query(request, "y")};
    response->content_type = REPORT_JSON_TYPE;
    report_write_charts(snapshot_comparison(snapshot), listing, axes, response->body);
    return true;
}
