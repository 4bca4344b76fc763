/* /api/compare */
#include "handlers.h"

#include "gemmwatch/report.h"
#include "service/comparisons.h"

bool compare_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    const char *format_name = request_query(request, "format");
    const ReportFormat *format = report_format_find(format_name ? format_name : "json", error);
    if (format == NULL) {
        return false;
    }
    CompareRequest asked = {
        .suite = request_query(request, "suite"),
        .baseline = request_query(request, "baseline"),
        .candidate = request_query(request, "candidate"),
        .threshold = request_query(request, "threshold"),
    };
    g_autoptr(Comparison) comparison = comparisons_make(request_pool(request), &asked, error);
    if (comparison == NULL) {
        return false;
    }

    response->content_type = format->content_type;
    format->write(comparison, response->body);
    if (comparison->decision.gate != GATE_NONE) {
        fields_set_text(&response->headers, REPORT_GATE_HEADER,
                        gate_names[comparison->decision.gate]);
    }
    return true;
}
