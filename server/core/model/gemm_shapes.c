/* The geometry of GEMM cases: shapes and passes. */
#include "gemmwatch/case.h"

#include "gemmwatch/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const pass_names[PASS_COUNT] = {"fwd", "grad_a", "grad_b", "bwd"};

const char *pass_name(Pass pass)
{
    return pass_names[pass];
}

Pass case_pass(const Case *subject)
{
    const char *name = fields_text(&subject->params, "pass");
    if (name == NULL || !case_is_gemm(subject)) {
        return PASS_NONE;
    }
    for (Pass pass = PASS_FWD; pass < PASS_NONE; pass++) {
        if (text_equal(name, pass_names[pass])) {
            return pass;
        }
    }
    return PASS_NONE;
}

Case case_with_pass(const Case *subject, Pass pass)
{
    Case copy = case_copy(subject);
    if (pass == PASS_NONE) {
        fields_remove(&copy.params, "pass");
    } else {
        fields_set_text(&copy.params, "pass", pass_name(pass));
    }
    return copy;
}

static int64_t side_length(const cJSON *shape, int position)
{
    return (int64_t)cJSON_GetArrayItem(shape, position)->valuedouble;
}

GArray *case_gemm_shapes(const Case *subject)
{
    GArray *shapes = g_array_new(FALSE, FALSE, sizeof(GemmShape));
    const char *list_text = fields_text(&subject->params, "shapes");
    g_autoptr(cJSON) list = list_text != NULL ? cJSON_Parse(list_text) : NULL;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        GemmShape shape = {side_length(item, 0), side_length(item, 1), side_length(item, 2)};
        g_array_append_val(shapes, shape);
    }

    double m = fields_number(&subject->params, "m");
    double n = fields_number(&subject->params, "n");
    double k = fields_number(&subject->params, "k");
    if (!isnan(m * n * k)) {
        GemmShape shape = {(int64_t)m, (int64_t)n, (int64_t)k};
        g_array_append_val(shapes, shape);
    }
    return shapes;
}

static void set_even_shape(Fields *params, GemmShape shape)
{
    fields_set_number(params, "m", (double)shape.m);
    fields_set_number(params, "n", (double)shape.n);
    fields_set_number(params, "k", (double)shape.k);
}

static bool are_even(const GArray *shapes)
{
    const GemmShape *first = &g_array_index(shapes, GemmShape, 0);
    for (guint i = 1; i < shapes->len; i++) {
        if (memcmp(first, &g_array_index(shapes, GemmShape, i), sizeof *first) != 0) {
            return false;
        }
    }
    return first->m > 0 && first->n > 0 && first->k > 0;
}

void case_set_gemm_shapes(Case *subject, const GArray *shapes)
{
    if (are_even(shapes)) {
        fields_remove(&subject->params, "shapes");
        fields_set_number(&subject->params, "groups", shapes->len);
        set_even_shape(&subject->params, g_array_index(shapes, GemmShape, 0));
        return;
    }
    g_autoptr(cJSON) list = cJSON_CreateArray();
    for (guint i = 0; i < shapes->len; i++) {
        GemmShape shape = g_array_index(shapes, GemmShape, i);
        double sides[] = {(double)shape.m, (double)shape.n, (double)shape.k};
        cJSON_AddItemToArray(list, cJSON_CreateDoubleArray(sides, G_N_ELEMENTS(sides)));
    }
    fields_remove(&subject->params, "groups");
    fields_set_json(&subject->params, "shapes", list);
}

int64_t case_gemm_repeats(const Case *subject)
{
    bool is_even_grouped =
        text_equal(subject->op, "grouped_gemm") && fields_find(&subject->params, "shapes") == NULL;
    double repeats = fields_number(&subject->params, is_even_grouped ? "groups" : "batch");
    if (isnan(repeats)) {
        return is_even_grouped ? 0 : 1;
    }
    return (int64_t)repeats;
}

GemmShape gemm_shape_for_pass(GemmShape forward, Pass pass)
{
    switch (pass) {
    case PASS_GRAD_A:
        return (GemmShape){forward.m, forward.k, forward.n};
    case PASS_GRAD_B:
        return (GemmShape){forward.k, forward.n, forward.m};
    default:
        return forward;
    }
}

const char *gemm_layout_for_pass(Pass pass)
{
    static const char *const layouts[] = {"rc", "rr", "cr"};
    return pass < PASS_BWD ? layouts[pass] : NULL;
}

Case case_plain_form(const Case *subject)
{
    Case plain = case_copy(subject);
    Pass pass = case_pass(subject);
    if (pass >= PASS_BWD) {
        return plain;
    }
    g_autoptr(GArray) shapes = case_gemm_shapes(subject);
    if (shapes->len == 0) {
        return plain;
    }

    for (guint i = 0; i < shapes->len; i++) {
        GemmShape *shape = &g_array_index(shapes, GemmShape, i);
        *shape = gemm_shape_for_pass(*shape, pass);
    }
    if (fields_find(&plain.params, "shapes") != NULL) {
        case_set_gemm_shapes(&plain, shapes);
    } else {
        set_even_shape(&plain.params, g_array_index(shapes, GemmShape, 0));
    }
    fields_remove(&plain.params, "pass");
    fields_set_text(&plain.params, "layout", gemm_layout_for_pass(pass));
    return plain;
}

char *case_shape_key(const Case *subject)
{
    if (case_pass(subject) == PASS_NONE || case_pass(subject) == PASS_FWD) {
        return case_key(subject);
    }
    g_auto(Case) forward = case_with_pass(subject, PASS_FWD);
    return case_key(&forward);
}
