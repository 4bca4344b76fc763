#include "secrets.h"

#include "gemmwatch/text.h"

#include <string.h>

#define SECRET_NAME                                                                                \
    "TOKEN(?!S|IZER)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|LICENSE|(KEY|AUTH|_PWD|_PAT)(_|$)"
#define SETTING_NAME                                                                               \
    "^((LD_|LD_LIBRARY_|LIBRARY_|MAN|PYTHON|PKG_CONFIG_|C)?PATH|LD_PRELOAD|HOME|(OLD)?PWD|USER|"   \
    "LOGNAME|SHELL|(COLOR)?TERM|LANG(UAGE)?|TZ|TMPDIR|HOSTNAME|CC|CXX|FC|(C|CXX|CPP|LD|MAKE)"      \
    "FLAGS|"                                                                                       \
    "(HTTPS?|NO|ALL)_PROXY|SSL_CERT_(FILE|DIR)|GEMMWATCH_(URL|PROJECT)|VIRTUAL_ENV|GPU_DEVICE_"    \
    "ORDINAL|\\w+_VERSION|"                                                                        \
    "(LC|CMAKE|CUDA|CUBLAS|NVIDIA|NCCL|RCCL|HCCL|HIP|HSA|ROCM|ROCR|ASCEND|OMP|OMPI|OPENBLAS|MKL|"  \
    "UCX|FI|[A-Z]+SAN)_\\w+)$"

/* A flag, a small number, a list of devices or a version. */
#define PLAIN_VALUE "^(true|false|yes|no|on|off|none|all|auto|-?\\d{0,5}([.,]\\d{1,3})*)\\z"

enum {
    WORD_MIN_BYTES = 6,   /* a shorter value turns up in other text by chance */
    CERTAIN_MIN_BYTES = 8 /* and one shorter than this, in the names of cases */
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

bool secrets_is_setting(const char *name)
{
    return matches(SETTING_NAME, name) && !matches(SECRET_NAME, name);
}

/* A key in base64 may start with a slash too, but not with one of this machine's directories. */
static bool is_path(const char *value)
{
    g_autofree char *top = g_strndup(value, value[0] == '/' ? 1 + strcspn(value + 1, "/:") : 0);
    return strlen(top) > 1 && !matches("[\\s=]", value) && g_file_test(top, G_FILE_TEST_IS_DIR);
}

static void add_credentials(Secrets *secrets, const char *text)
{
    mask_add_credentials(secrets->possible, text);
    mask_add_credentials(secrets->certain, text);
}

/* A token that is confined to a project ends in that project's name, which runs may bear too. */
static void add_value(Secrets *secrets, const char *name, const char *whole)
{
    g_auto(GStrv) parts = g_regex_split_simple("(?<=^gw_[0-9a-f]{48})_", whole, G_REGEX_RAW, 0);
    const char *value = parts[0] != NULL ? parts[0] : "";
    bool is_named_secret = matches(SECRET_NAME, name);
    add_credentials(secrets, value);
    if (secrets_is_setting(name) || is_path(value) ||
        (matches(PLAIN_VALUE, value) && !(is_named_secret && matches("\\d{3}", value)))) {
        return;
    }
    mask_add_variable(secrets->possible, name, value);
    if (is_named_secret || strlen(value) >= WORD_MIN_BYTES) {
        mask_add(secrets->possible, value);
    }
    if (is_named_secret && strlen(value) >= CERTAIN_MIN_BYTES) {
        mask_add(secrets->certain, value);
    }
}

/* A command may hold a URL's password, or a word such as --token=VALUE. */
static void add_words(Secrets *secrets, char *const *words)
{
    for (; *words != NULL; words++) {
        add_credentials(secrets, *words);
        g_auto(GStrv) parts = g_strsplit(*words, "=", 2);
        if (g_strv_length(parts) == 2 && matches("^[\\w.-]+$", parts[0]) &&
            matches(SECRET_NAME, parts[0])) {
            add_value(secrets, parts[0], parts[1]);
        }
    }
}

static void add_recipe(Secrets *secrets, const Recipe *recipe)
{
    /* What a job puts in a placeholder is no secret, but what stands around it may be. */
    for (size_t i = 0; i < recipe->env.count; i++) {
        const Field *variable = recipe->env.items[i];
        g_auto(GStrv) parts = placeholders_split(variable->text);
        for (char **part = parts; *part != NULL; part++) {
            add_value(secrets, variable->name, *part);
        }
    }
    add_credentials(secrets, recipe->repository != NULL ? recipe->repository : "");
    add_words(secrets, recipe->command);
    add_words(secrets, recipe->options);
    for (guint i = 0; i < recipe->checkout->len; i++) {
        add_words(secrets, recipe->checkout->pdata[i]);
    }
    for (guint i = 0; i < recipe->build->len; i++) {
        add_words(secrets, recipe->build->pdata[i]);
    }
}

Secrets secrets_find(const Project *project, char *const *environment)
{
    Secrets secrets = {mask_new(), mask_new()};
    add_value(&secrets, "GEMMWATCH_TOKEN", project->token != NULL ? project->token : "");
    add_recipe(&secrets, project->plain);
    for (; *environment != NULL; environment++) {
        g_auto(GStrv) parts = g_strsplit(*environment, "=", 2);
        if (g_strv_length(parts) == 2) {
            add_value(&secrets, parts[0], parts[1]);
        }
    }
    for (guint i = 0; i < project->recipes->len; i++) {
        add_recipe(&secrets, project->recipes->pdata[i]);
    }
    return secrets;
}

void secrets_clear(Secrets *secrets)
{
    g_clear_pointer(&secrets->possible, mask_free);
    g_clear_pointer(&secrets->certain, mask_free);
}

static void mask_in_place(const Mask *mask, char **text)
{
    g_autofree char *plain = *text;
    *text = plain != NULL ? mask_text(mask, plain) : NULL;
}

static void mask_name(const Mask *mask, const char **name)
{
    name_take(name, *name != NULL ? mask_text(mask, *name) : NULL);
}

static void mask_field(const Mask *mask, const Field *field, Fields *out)
{
    g_autofree char *name = mask_text(mask, field->name);
    g_autofree char *text = mask_text(mask, field->text);
    bool is_same = field->kind == FIELD_NUMBER || g_str_equal(text, field->text);
    fields_set(out, &(Field){.name = name,
                             .kind = is_same ? field->kind : FIELD_TEXT,
                             .text = is_same ? field->text : text,
                             .number = field->number});
}

void secrets_mask_fields(const Mask *mask, Fields *fields)
{
    g_auto(Fields) plain = *fields;
    *fields = (Fields){0};
    for (size_t i = 0; i < plain.count; i++) {
        mask_field(mask, plain.items[i], fields);
    }
}

/* The server goes by a run's method and drivers, so those are treated as names. */
static void mask_env(const Secrets *secrets, const Fields *known, Fields *env)
{
    static const char *const names[] = {"backend", "timer", "cache", "warm_up", "launch", NULL};
    g_auto(Fields) plain = *env;
    *env = (Fields){0};
    for (size_t i = 0; i < plain.count; i++) {
        const Field *field = plain.items[i];
        bool is_name = g_strv_contains(names, field->name) ||
                       g_strcmp0(fields_text(known, field->name), field->text) == 0;
        mask_field(is_name ? secrets->certain : secrets->possible, field, env);
    }
}

void secrets_mask_run(const Secrets *secrets, const Fields *known, Run *run)
{
    mask_in_place(secrets->certain, &run->impl);
    mask_in_place(secrets->certain, &run->device);
    mask_in_place(secrets->possible, &run->credit);
    mask_env(secrets, known, &run->env);
    for (guint i = 0; i < run->results->len; i++) {
        Result *result = run->results->pdata[i];
        mask_name(secrets->certain, &result->subject.op);
        secrets_mask_fields(secrets->certain, &result->subject.params);
        mask_name(secrets->certain, &result->config);
        mask_in_place(secrets->certain, &result->label);
        secrets_mask_fields(secrets->certain, &result->tags);
        mask_in_place(secrets->possible, &result->reason);
    }
}
