/* The case that an operator or a kernel stands for. */
#include "operators.h"

#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

bool operator_is_known(const char *name)
{
    return gemm_operator_is_known(name) || attention_operator_is_known(name) ||
           collective_operator_is_known(name);
}

bool operator_is_aten(const Signature *signature)
{
    return g_str_has_prefix(signature->name, "aten::");
}

/* Older traces file a user's annotations as operators. Those with spaces or paths are told so. */
bool operator_is_region(const Signature *signature)
{
    const char *name = signature->name;
    return name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:")] != '\0' ||
           g_str_has_prefix(name, "CompiledFunction") || g_str_equal(name, "record_param_comms");
}

/* A C++ kernel's name ends with its parameters' types, which tell it from no other. */
static void drop_parameters(char *name)
{
    char *clone = strstr(name, " [clone ");
    char *end = clone != NULL ? clone : name + strlen(name);
    *end = '\0';
    int depth = 0;
    for (char *at = end - 1; at > name && end[-1] == ')'; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = at[-1] == ' ' ? '(' : '\0';
            return;
        }
    }
}

char *signature_title(const Signature *signature, size_t max_bytes)
{
    const char *name = signature->name;
    char *title = text_printable(name + (g_str_has_prefix(name, "void ") ? strlen("void ") : 0));
    drop_parameters(title);
    if (strlen(title) > max_bytes) {
        *g_utf8_find_prev_char(title, title + max_bytes + 1) = '\0';
    }
    if (g_strstrip(title)[0] == '\0') {
        text_replace(&title, "unnamed");
    }
    return title;
}

/* An autograd function may be called Gather or Attention, and is not that op of ours. */
static char *own_op(const Signature *signature)
{
    g_autofree char *title = signature_title(signature, LONG_NAME_MAX_BYTES);
    return op_canonical(title) != title ? g_strconcat("custom::", title, NULL)
                                        : g_steal_pointer(&title);
}

static Stated read_known(Signature *signature, const cJSON *args, const Trace *trace)
{
    const char *name = signature->name;
    Case *subject = &signature->subject;
    if (signature->is_kernel || collective_operator_is_known(name)) {
        bool has_one_group = fields_number(&trace->facts, "pg_count") == 1;
        double world_size = fields_number(&trace->facts, TRACE_ENV_WORLD_SIZE);
        signature->is_collective = true;
        return collective_operator_read(name, args, has_one_group ? world_size : NAN, subject);
    }
    return gemm_operator_is_known(name) ? gemm_operator_read(name, args, subject)
                                        : attention_operator_read(name, args, subject);
}

void signature_resolve(Signature *signature, const Trace *trace)
{
    Case *subject = &signature->subject;
    if (subject->op != NULL) {
        return;
    }
    g_autoptr(cJSON) args = json_parse(signature->args, strlen(signature->args), NULL);
    *subject = case_new(NULL);
    if (signature->is_known || signature->is_kernel) {
        signature->stated = read_known(signature, args, trace);
    }
    if (subject->op == NULL || !case_normalise(subject, NULL)) {
        case_clear(subject);
        g_autofree char *op = own_op(signature);
        *subject = case_new(op);
        inputs_describe(args, subject);
        signature->stated = MIN(signature->stated, STATES_NAME);
    }
    signature->has_shapes =
        cJSON_IsArray(cJSON_GetArrayItem(args, ARG_DIMS)) || signature->stated > STATES_NAME;
}
