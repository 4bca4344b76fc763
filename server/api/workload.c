/* /api/workload */
#include "hardware.h"

#include "service/workloads.h"

bool workload_get(const HttpRequest *request, HttpResponse *response, GError **error)
{
    bool as_text = false;
    CompareRequest asked = {.suite = request_query(request, "suite"),
                            .baseline = request_query(request, "baseline"),
                            .candidate = request_query(request, "candidate")};
    g_autoptr(Comparison) comparison =
        choose_text_or_json(request, response, &as_text, error)
            ? workloads_make(request_pool(request), &asked, request_query(request, "runs"), error)
            : NULL;
    if (comparison != NULL) {
        report_write_workload(comparison, as_text, response->body);
    }
    return comparison != NULL;
}
