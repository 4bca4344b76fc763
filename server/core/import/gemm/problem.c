#include "problem.h"

#include <string.h>

static char other_order(char order)
{
    return order == 'r' ? 'c' : 'r';
}

void gemm_swap_layout(char layout[3])
{
    if (strlen(layout) == 2) {
        char a_order = layout[0];
        layout[0] = other_order(layout[1]);
        layout[1] = other_order(a_order);
    }
}

GemmShape gemm_swap_shape(GemmShape shape)
{
    return (GemmShape){shape.n, shape.m, shape.k};
}

static void set_type(Case *subject, const char *name, const char *type)
{
    g_autofree char *dtype = type != NULL ? dtype_canonical(type) : NULL;
    if (dtype != NULL && dtype[0] != '\0' &&
        g_strcmp0(dtype, fields_text(&subject->params, "dtype")) != 0) {
        fields_set_text(&subject->params, name, dtype);
    }
}

Case gemm_problem_case(const GemmProblem *problem)
{
    GemmProblem plain = *problem;
    if (problem->output_is_column_major) {
        plain.shape = gemm_swap_shape(problem->shape);
        gemm_swap_layout(plain.layout);
        plain.a_type = problem->b_type != NULL ? problem->b_type : problem->a_type;
        plain.b_type = problem->a_type;
    }
    Case subject = case_new("gemm");
    fields_set_number(&subject.params, "m", (double)plain.shape.m);
    fields_set_number(&subject.params, "n", (double)plain.shape.n);
    fields_set_number(&subject.params, "k", (double)plain.shape.k);
    if (strlen(plain.layout) == 2) {
        fields_set_text(&subject.params, "layout", plain.layout);
    }
    if (plain.batch > 1) {
        fields_set_number(&subject.params, "batch", plain.batch);
    }
    set_type(&subject, "dtype", plain.a_type);
    set_type(&subject, "b_dtype", plain.b_type);
    set_type(&subject, "out_dtype", plain.out_type);
    return subject;
}

void gemm_set_groups(Case *subject, const GArray *shapes, bool output_is_column_major)
{
    g_autoptr(GArray) plain = g_array_copy((GArray *)shapes);
    for (guint i = 0; output_is_column_major && i < plain->len; i++) {
        g_array_index(plain, GemmShape, i) = gemm_swap_shape(g_array_index(plain, GemmShape, i));
    }
    name_replace(&subject->op, "grouped_gemm");
    fields_remove(&subject->params, "m");
    fields_remove(&subject->params, "n");
    fields_remove(&subject->params, "k");
    case_set_gemm_shapes(subject, plain);
}

bool gemm_read_shape(const Sheet *sheet, GemmShape *shape, Import *import)
{
    double m = sheet_count(sheet, "m");
    double n = sheet_count(sheet, "n");
    double k = sheet_count(sheet, "k");
    if (!(m >= 1 && n >= 1 && k >= 1)) {
        import_warn(import, import->line_number,
                    "skipped: m, n and k are not all whole numbers from 1");
        return false;
    }
    *shape = (GemmShape){(int64_t)m, (int64_t)n, (int64_t)k};
    return true;
}

void gemm_read_beta(const Sheet *sheet, Case *subject)
{
    double beta = sheet_number(sheet, "beta").value;
    if (!isnan(beta) && beta != 0) {
        fields_set_number(&subject->params, "beta", beta);
    }
}
