/* Which entries go into a tuning file, and as which calls. */
#include "tuning_file.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <string.h>

enum {
    PYTORCH_WORKSPACE_MIB = 76 /* TunableOp refuses a solution that needs this much or more */
};

typedef struct {
    const cJSON *json;
    Case plain;
    Fields env;
    TunedGemm gemm;
    char *omission; /* why it is left out, or NULL */
} Entry;

static void entry_clear(gpointer data)
{
    Entry *entry = data;
    case_clear(&entry->plain);
    fields_clear(&entry->env);
    g_free(entry->omission);
}

static const char *text_of(const Entry *entry, const char *name)
{
    return cJSON_GetStringValue(json_member(entry->json, name));
}

static double number_of(const Entry *entry, const char *name)
{
    return cJSON_GetNumberValue(json_member(entry->json, name));
}

static const char *exact_dtype(const Entry *entry, const char *name)
{
    const char *dtype = case_param_or_default(&entry->plain, name);
    return g_strcmp0(dtype, "fp8") == 0
               ? cJSON_GetStringValue(json_member(json_member(entry->json, "tags"), "fp8"))
               : dtype;
}

static bool read_solution(const char *algorithm, int64_t *solution)
{
    return algorithm != NULL &&
           (g_str_has_prefix(algorithm, "matmul solution=") ||
            g_str_has_prefix(algorithm, "batched solution=")) &&
           text_to_integer(strchr(algorithm, '=') + 1, 0, G_MAXINT32, solution);
}

/* These are written into a line between commas, which has no quoting. */
static bool names_its_libraries(const Fields *env)
{
    static const char *const names[] = {"hip", "hipblaslt", "hipblaslt_revision", "gcn_arch",
                                        "rocblas"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *text = fields_text(env, names[i]);
        if (text != NULL ? strpbrk(text, ",\r\n") != NULL : !g_str_equal(names[i], "rocblas")) {
            return false;
        }
    }
    return true;
}

static bool has_only_known_params(const Case *subject)
{
    for (size_t i = 0; i < subject->params.count; i++) {
        if (!case_knows_param(subject, subject->params.items[i]->name)) {
            return false;
        }
    }
    return true;
}

/* Gives NULL, or why the entry is no call of hipblasLtMatmul's that can be stated. */
static const char *read_gemm(Entry *entry)
{
    const Case *plain = &entry->plain;
    TunedGemm *gemm = &entry->gemm;
    if (!g_str_equal(plain->op, "gemm")) {
        return "the file has no grouped GEMMs";
    }
    if (!read_solution(text_of(entry, "algorithm"), &gemm->solution)) {
        return "the file takes only hipBLASLt's solutions, which the rocm backend measures";
    }
    if (!names_its_libraries(&entry->env)) {
        return "the run does not name hipBLASLt's revision and the architecture; measure it again";
    }
    g_autoptr(GArray) shapes = case_gemm_shapes(plain);
    const char *layout = fields_text(&plain->params, "layout");
    gemm->dtype = exact_dtype(entry, "dtype");
    gemm->out_dtype = exact_dtype(entry, "out_dtype");
    if (shapes->len != 1 || layout == NULL || gemm->dtype == NULL || gemm->out_dtype == NULL ||
        !has_only_known_params(plain)) {
        return "the case is not just a shape, a layout and types";
    }

    /* The solution is for the call that was made, on operands that may have been transposed. */
    layout = json_member(json_member(entry->json, "tags"), "operands") != NULL ? "rc" : layout;
    GemmShape shape = g_array_index(shapes, GemmShape, 0);
    gemm->m = shape.n;
    gemm->n = shape.m;
    gemm->k = shape.k;
    gemm->batch = case_gemm_repeats(plain);
    gemm->first_operation = layout[1] == 'c' ? 'T' : 'N';
    gemm->second_operation = layout[0] == 'c' ? 'T' : 'N';
    gemm->lda = layout[1] == 'c' ? shape.k : shape.n;
    gemm->ldb = layout[0] == 'c' ? shape.m : shape.k;
    gemm->time_s = number_of(entry, "time_s");
    return NULL;
}

static GArray *read_entries(const cJSON *list, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, TRUE, sizeof(Entry));
    g_array_set_clear_func(entries, entry_clear);
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, list) {
        g_array_append_val(entries, ((Entry){.json = json}));
        Entry *entry = &g_array_index(entries, Entry, entries->len - 1);
        g_auto(Case) subject = {0};
        if (!case_read(&subject, json, error) || !fields_read(&entry->env, json, "env", error)) {
            return NULL;
        }
        entry->plain = case_plain_form(&subject);
        entry->omission = g_strdup(read_gemm(entry));
    }
    return g_steal_pointer(&entries);
}

/* A solution's number means something else in each build, and on each architecture. */
static char *describe_build(const char *hipblaslt, const char *architecture)
{
    return g_strdup_printf("hipBLASLt %s on %s", hipblaslt, architecture);
}

static char *build_of(const Entry *entry)
{
    g_autofree char *hipblaslt = tuning_hipblaslt_build(&entry->env);
    return describe_build(hipblaslt, fields_text(&entry->env, "gcn_arch"));
}

static void keep_build(GArray *entries, const char *wanted)
{
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        g_autofree char *build = entry->omission == NULL ? build_of(entry) : NULL;
        if (build != NULL && !g_str_equal(build, wanted)) {
            entry->omission = g_strdup_printf("measured with %s, and the file is for %s; tune "
                                              "again with that one",
                                              build, wanted);
        }
    }
}

/* `*newest` stays NULL if every entry is left out. */
static bool find_newest(const GArray *entries, const Entry **newest, GError **error)
{
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->omission != NULL) {
            continue;
        }
        if (*newest != NULL && !text_equal(text_of(entry, "device"), text_of(*newest, "device"))) {
            return error_invalid(error,
                                 "a file is for one device, and the table has \"%s\" and \"%s\"; "
                                 "choose one with --device",
                                 text_of(*newest, "device"), text_of(entry, "device"));
        }
        bool is_newer = *newest == NULL || number_of(entry, "run") > number_of(*newest, "run");
        *newest = is_newer ? entry : *newest;
    }
    return true;
}

/* A pass and a layout can be two names for one call, of which the file takes the faster. */
static void keep_fastest(GArray *entries)
{
    g_autoptr(GHashTable) calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        const TunedGemm *gemm = &entry->gemm;
        if (entry->omission != NULL) {
            continue;
        }
        char *call =
            g_strdup_printf("%c%c %.0f %.0f %.0f %.0f %s %s", gemm->first_operation,
                            gemm->second_operation, (double)gemm->m, (double)gemm->n,
                            (double)gemm->k, (double)gemm->batch, gemm->dtype, gemm->out_dtype);
        Entry *rival = g_hash_table_lookup(calls, call);
        bool wins = rival == NULL || gemm->time_s < rival->gemm.time_s;
        if (rival != NULL) {
            (wins ? rival : entry)->omission = g_strdup("a faster entry is for the same call");
        }
        g_hash_table_insert(calls, call, wins ? entry : rival);
    }
}

static void report_omissions(const GArray *entries, GPtrArray *warnings)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++) {
        char *omission = g_array_index(entries, Entry, i).omission;
        if (omission != NULL) {
            guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, omission));
            g_hash_table_insert(counts, omission, GUINT_TO_POINTER(count + 1));
        }
    }
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        gpointer count = NULL;
        if (entry->omission != NULL &&
            g_hash_table_steal_extended(counts, entry->omission, NULL, &count)) {
            g_autofree char *more = g_strdup_printf(" and %u more", GPOINTER_TO_UINT(count) - 1);
            text_list_add(warnings, "left out %s%s: %s", text_of(entry, "description"),
                          GPOINTER_TO_UINT(count) > 1 ? more : "", entry->omission);
        }
    }
}

static void keep_expressible(GArray *entries, const TuningFormat *format, TuningTarget target)
{
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        target.env = &entry->env;
        if (entry->omission == NULL) {
            entry->omission = g_strdup(format->why_not(&entry->gemm, &target));
        }
    }
}

GString *tuning_file_write(const TuningFormat *format, const cJSON *entries, TuningTarget target,
                           GPtrArray *warnings, GError **error)
{
    g_autoptr(GArray) all = read_entries(entries, error);
    if (all == NULL) {
        return NULL;
    }
    if (target.validators->count > 0) {
        g_autofree char *wanted =
            describe_build(fields_text(target.validators, "HIPBLASLT_VERSION"),
                           fields_text(target.validators, "GCN_ARCH_NAME"));
        keep_build(all, wanted);
    }
    keep_expressible(all, format, target);
    const Entry *newest = NULL;
    if (!find_newest(all, &newest, error)) {
        return NULL;
    }
    if (newest == NULL) {
        report_omissions(all, warnings);
        error_set(error, ERROR_NOT_FOUND,
                  "the table has nothing for this file; `gemmwatch run --backend rocm --tune` on "
                  "the main branch, with no local changes, adds to it");
        return NULL;
    }
    g_autofree char *build = build_of(newest);
    keep_build(all, build);
    keep_fastest(all);
    report_omissions(all, warnings);

    GString *out = g_string_new(NULL);
    target.env = &newest->env;
    format->write_head(&target, out, warnings);
    double workspace_mib = 0;
    for (guint i = 0; i < all->len; i++) {
        const Entry *entry = &g_array_index(all, Entry, i);
        if (entry->omission == NULL) {
            format->write_row(&entry->gemm, &target, out);
            const char *text = fields_text(&entry->env, "workspace_mib");
            workspace_mib = MAX(workspace_mib, text != NULL ? g_ascii_strtod(text, NULL) : 0);
        }
    }
    if (workspace_mib >= PYTORCH_WORKSPACE_MIB) {
        text_list_add(warnings,
                      "these solutions may need %.0f MiB of workspace, and PyTorch gives %d; run "
                      "it with HIPBLASLT_WORKSPACE_SIZE=%.0f",
                      workspace_mib, PYTORCH_WORKSPACE_MIB, workspace_mib * 1024 + 1);
    }
    return out;
}
