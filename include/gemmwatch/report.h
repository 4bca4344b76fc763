/* A comparison written out for people and for programs. */
#ifndef GEMMWATCH_REPORT_H
#define GEMMWATCH_REPORT_H

#include "gemmwatch/compare.h"

/* The response header that carries the gate, so that a client has it in every format. */
#define REPORT_GATE_HEADER "Gemmwatch-Gate"

#define REPORT_JSON_TYPE "application/json"
#define REPORT_TEXT_TYPE "text/plain; charset=utf-8"

typedef struct {
    const char *name;
    const char *content_type;
    void (*write)(const Comparison *comparison, GString *out);
} ReportFormat;

const ReportFormat *report_format_find(const char *name, GError **error);

/* A computed comparison's candidate alone, against its roofline. */
void report_write_roofline(const Comparison *comparison, bool as_text, GString *out);

const char *report_reason_code(Reason reason);

/* Why a computed comparison's gate is what it is. */
char *report_gate_reason(const Comparison *comparison);

cJSON *report_alert_json(const Alert *alert);
char *report_alert_sentence(const Alert *alert);

/* On a line of its own. */
void report_append_json(GString *out, const cJSON *json);

#endif
