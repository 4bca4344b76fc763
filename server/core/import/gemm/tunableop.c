/* PyTorch TunableOp's results: op, problem in BLAS's column-major terms, solution, milliseconds. */
#include "../delimited.h"
#include "../general/script_log.h"
#include "problem.h"

#include <string.h>

#define SEPARATOR "\"? *([,;\\t])"
#define ROW "^[ \"]*+\\w*TunableOp_[\\w:<>]*+" SEPARATOR ".*"
#define TYPE "(Float[48]_[a-z\\d]+(?:_x2)?|[^_]+)"
#define SIZE "_([1-9]\\d{0,14})"

/* The groups of an op's signature, and of a problem's. */
enum {
    NAME_KIND = 1,
    NAME_A_TYPE,
    NAME_B_TYPE,
    NAME_OUT_TYPE,
};
enum {
    PROBLEM_TRANS_A = 1,
    PROBLEM_TRANS_B,
    PROBLEM_M,
    PROBLEM_N,
    PROBLEM_K,
    PROBLEM_BATCH,
    PROBLEM_LDA,
    PROBLEM_LDB,
    PROBLEM_LDC,
    PROBLEM_ROWWISE,
    PROBLEM_BIAS_TYPE,
    PROBLEM_REST,
};

struct Reader {
    Import *import;
    Run *header;
};

static void read_validator(Reader *reader, char **groups)
{
    g_autofree char *name = g_ascii_strdown(groups[2], -1);
    if (g_str_equal(name, "gcn_arch_name")) {
        g_autofree char *arch = g_strndup(groups[3], strcspn(groups[3], ":"));
        text_replace(&reader->header->device, arch);
        fields_set_text(&reader->header->env, "arch", arch);
    } else {
        fields_set_text(&reader->header->env, g_str_equal(name, "pt") ? "pytorch" : name,
                        groups[3]);
    }
}

static int64_t size_of(const char *digits)
{
    return g_ascii_strtoll(digits, NULL, 10);
}

/* TunableOp tunes a strided problem apart from the packed one. The names follow the swap. */
static void read_strides(char **parts, const GemmProblem *problem, Case *subject)
{
    static const char *const names[] = {"ldb", "lda", "ldc"};
    GemmShape shape = problem->shape;
    int64_t packed[] = {problem->layout[0] == 'c' ? shape.m : shape.k,
                        problem->layout[1] == 'c' ? shape.k : shape.n, shape.m};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && parts[PROBLEM_LDA][0] != '\0'; i++) {
        if (size_of(parts[PROBLEM_LDA + i]) != packed[i]) {
            fields_set_typed(&subject->params, names[i], parts[PROBLEM_LDA + i]);
        }
    }
}

static void read_epilogue(char **name, char **parts, Case *subject)
{
    g_autofree char *bias_type = dtype_canonical(parts[PROBLEM_BIAS_TYPE]);
    bool has_typed_bias = bias_type[0] != '\0' && !g_str_equal(bias_type, "none");
    if (has_typed_bias || g_ascii_strcasecmp(name[NAME_KIND], "GemmAndBias") == 0) {
        fields_set_bool(&subject->params, "bias", true);
    }
    if (has_typed_bias) {
        fields_set_text(&subject->params, "bias_dtype", bias_type);
    }
    if (g_str_equal(parts[PROBLEM_ROWWISE], "1")) {
        fields_set_text(&subject->params, "scaling", "rowwise");
    }
    if (parts[PROBLEM_REST][0] != '\0') {
        fields_set_text(&subject->params, "signature", parts[PROBLEM_REST]);
    }
}

static Case row_case(char **name, char **parts)
{
    /* A scaled op lists its types in PyTorch's order, which the swap must give back. */
    bool is_scaled = name[NAME_B_TYPE][0] != '\0';
    GemmProblem problem = {
        .shape = {size_of(parts[PROBLEM_M]), size_of(parts[PROBLEM_N]), size_of(parts[PROBLEM_K])},
        .layout = {g_ascii_tolower(parts[PROBLEM_TRANS_A][0]) == 'n' ? 'c' : 'r',
                   g_ascii_tolower(parts[PROBLEM_TRANS_B][0]) == 'n' ? 'c' : 'r'},
        .output_is_column_major = true,
        .batch = (double)size_of(parts[PROBLEM_BATCH]),
        .a_type = name[is_scaled ? NAME_B_TYPE : NAME_A_TYPE],
        .b_type = name[NAME_A_TYPE],
        .out_type = name[NAME_OUT_TYPE]};
    Case subject = gemm_problem_case(&problem);
    read_strides(parts, &problem, &subject);
    read_epilogue(name, parts, &subject);
    return subject;
}

static void read_row(Reader *reader, char **groups)
{
    static Pattern op = {.source = "^(Gemm|GemmAndBias|GemmStridedBatched|ScaledGemm)"
                                   "TunableOp_" TYPE "(?:_" TYPE "_" TYPE ")?_[NT]{2}$"};
    static Pattern problem = {.source = "^([ntc])([ntc])" SIZE SIZE SIZE "(?:_B" SIZE ")?"
                                        "(?:_ld" SIZE SIZE SIZE ")?(?:_rw_([01]))?"
                                        "(?:_bias_" TYPE ")?(?:_(.+))?$"};
    Import *import = reader->import;
    g_autoptr(GPtrArray) cells = delimited_split(groups[0], groups[1][0]);
    guint count = cells != NULL ? cells->len : 0;
    g_auto(GStrv) name = count > 1 ? pattern_groups(&op, cells->pdata[0]) : NULL;
    g_auto(GStrv) parts = count > 1 ? pattern_groups(&problem, cells->pdata[1]) : NULL;
    Printed time_ms = PRINTED_NONE;
    if (name == NULL || parts == NULL) {
        import_warn(import, import->line_number, "skipped: it names no GEMM of a known kind");
    } else if (count < 4 || !delimited_number(cells->pdata[3], &time_ms)) {
        import_warn(import, import->line_number,
                    "skipped: it has no solution and time. An untuned file only lists problems; "
                    "give the results file that tuning them writes");
    } else if (import_is_time(import, cells->pdata[1], time_ms.value)) {
        Run *run = import_run_like(import, reader->header);
        Result *result = import_add_result(run, row_case(name, parts));
        result->config = name_copy(cells->pdata[2]);
        result_add_sample(result, time_ms.value / 1e3);
    }
}

static void read_damaged_row(Reader *reader, G_GNUC_UNUSED char **groups)
{
    import_warn(reader->import, reader->import->line_number,
                "skipped: expected an op, a problem, a solution and a time, between commas");
}

static LineRule line_rules[] = {
    {"validator",
     {.source = "^[ \"]*Validator" SEPARATOR "[ \"]*(\\w+?)(?:_VERSION)?[ \"]*\\1[ \"]*+"
                "([^,;\\t\"]*[^,;\\s\"])"},
     read_validator,
     false},
    {"tunableop_", {.source = ROW}, read_row, false},
    {"tunableop_", {.source = "(?:Gemm|Bias|Batched)TunableOp_"}, read_damaged_row, false},
    {0},
};

static bool has_row(const char *text)
{
    static Pattern row = {.source = ROW};
    return pattern_in_any_line(&row, "tunableop_", text);
}

static bool parse_results(const char *text, Import *import, GError **error)
{
    g_autoptr(Run) header = import_header("tunableop");
    log_read(line_rules, NULL, &(Reader){import, header}, text, import);
    return script_log_check_read(import, error);
}

const Adapter tunableop_adapter = {
    .name = "tunableop",
    .detect = has_row,
    .parse = parse_results,
};
