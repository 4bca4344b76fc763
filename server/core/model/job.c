#include "gemmwatch/job.h"

#include "gemmwatch/error.h"
#include "gemmwatch/pairs.h"
#include "gemmwatch/selector.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>

enum {
    COMMIT_DIGITS_MIN = 7,
    COMMIT_DIGITS_MAX = 64,
};

const char *const job_outcome_names[] = {"done",         "failed",   "refused",
                                         "build_failed", "released", NULL};

static const char *const every_names[] = {"node", "device", "pair", NULL};
static const char *const case_members[] = {"op", "params", "metric", "label", NULL};
static const char *const job_members[] = {
    "key",           "suite",   "cases",        "only",     "commit",       "branch",
    "baseline",      "repeats", "recipe",       "node",     "device",       "backend",
    "device_index",  "labels",  "every",        "priority", "max_attempts", "deadline_s",
    "target_branch", "rounds",  "time_limit_s", NULL};

static const struct {
    const char *name;
    size_t offset;
    size_t max_bytes;
} texts[] = {
    {"key", offsetof(Job, key), NAME_MAX_BYTES},
    {"suite", offsetof(Job, suite), NAME_MAX_BYTES},
    {"only", offsetof(Job, only), LONG_TEXT_MAX_BYTES},
    {"commit", offsetof(Job, commit), NAME_MAX_BYTES},
    {"branch", offsetof(Job, branch), NAME_MAX_BYTES},
    {"target_branch", offsetof(Job, target_branch), NAME_MAX_BYTES},
    {"baseline", offsetof(Job, baseline), NAME_MAX_BYTES},
    {"recipe", offsetof(Job, recipe), NAME_MAX_BYTES},
    {"node", offsetof(Job, node), NAME_MAX_BYTES},
    {"device", offsetof(Job, device), NAME_MAX_BYTES},
    {"backend", offsetof(Job, backend), LONG_TEXT_MAX_BYTES},
};

static const struct {
    const char *name;
    size_t offset;
    int64_t minimum;
    int64_t maximum;
    int64_t usual; /* below the minimum where it stands for none */
} integers[] = {
    {"repeats", offsetof(Job, repeats), 1, 20, 1},
    {"device_index", offsetof(Job, device_index), 0, G_MAXINT16, DEVICE_INDEX_NONE},
    {"priority", offsetof(Job, priority), -1000, 1000, 0},
    {"max_attempts", offsetof(Job, max_attempts), 1, 20, 3},
    {"deadline_s", offsetof(Job, deadline_s), 1, JOB_DEADLINE_MAX_S, 86400},
    {"rounds", offsetof(Job, rounds), 1, PAIRS_MAX, 0},
    {"time_limit_s", offsetof(Job, time_limit_s), 1, JOB_DEADLINE_MAX_S, 0},
};

Job *job_new(void)
{
    Job *job = g_new0(Job, 1);
    job->every = EVERY_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(integers); i++) {
        G_STRUCT_MEMBER(int64_t, job, integers[i].offset) = integers[i].usual;
    }
    return job;
}

void job_free(Job *job)
{
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_free(G_STRUCT_MEMBER(char *, job, texts[i].offset));
    }
    g_clear_pointer(&job->cases, g_array_unref);
    fields_clear(&job->labels);
    g_free(job);
}

static void clear_case(gpointer data)
{
    SuiteCase *entry = data;
    case_clear(&entry->subject);
    g_free(entry->label);
}

/* Unlike a suite it keeps a bwd case whole, since that is how a tool may have measured it. */
void job_add_case(Job *job, const Case *subject, const char *label)
{
    if (job->cases == NULL) {
        job->cases = g_array_new(FALSE, FALSE, sizeof(SuiteCase));
        g_array_set_clear_func(job->cases, clear_case);
    }
    SuiteCase entry = {.subject = case_copy(subject), .label = g_strdup(label), .calls = NAN};
    g_array_append_val(job->cases, entry);
}

cJSON *job_cases_to_json(const GArray *cases)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < cases->len; i++) {
        const SuiteCase *entry = &g_array_index(cases, SuiteCase, i);
        cJSON *item = json_append_object(list);
        case_add_to_json(&entry->subject, item);
        json_add_text_if_present(item, "label", entry->label);
    }
    return list;
}

int64_t job_time_limit_s(const Job *job)
{
    return job->time_limit_s > 0 ? job->time_limit_s : PAIR_TIME_LIMIT_DEFAULT_S;
}

bool job_is_commit(const char *text)
{
    size_t length = text != NULL ? strspn(text, "0123456789abcdef") : 0;
    return length >= COMMIT_DIGITS_MIN && length <= COMMIT_DIGITS_MAX && text[length] == '\0';
}

bool job_is_plain_word(const char *text)
{
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        if (!g_unichar_isalnum(g_utf8_get_char(at)) && *at != '_' &&
            (at == text || strchr("./+@-", *at) == NULL)) {
            return false;
        }
    }
    return text[0] != '\0' && strstr(text, "..") == NULL;
}

bool job_read_labels(const cJSON *parent, Fields *labels, GError **error)
{
    g_auto(Fields) typed = {0};
    if (!fields_read(&typed, parent, "labels", error)) {
        return false;
    }
    for (size_t i = 0; i < typed.count; i++) {
        fields_set_text(labels, typed.items[i]->name, typed.items[i]->text);
    }
    return true;
}

bool job_read_cases(Job *job, const cJSON *cases, GError **error)
{
    if (cases != NULL && (!cJSON_IsArray(cases) || cases->child == NULL ||
                          cJSON_GetArraySize(cases) > SUITE_CASES_MAX)) {
        return error_invalid(error, "cases: must be a list of 1 to %d cases", SUITE_CASES_MAX);
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, cases) {
        g_auto(Case) subject = {0};
        g_autofree char *label = NULL;
        if (!json_expect_object(item, case_members, error) || !case_read(&subject, item, error) ||
            !json_read_text(item, "label", LONG_NAME_MAX_BYTES, &label, error)) {
            return error_prefix(error, "cases[%u]: ", job->cases != NULL ? job->cases->len : 0);
        }
        job_add_case(job, &subject, label);
    }
    return true;
}

static bool read_members(Job *job, const cJSON *json, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (!json_read_text(json, texts[i].name, texts[i].max_bytes,
                            G_STRUCT_MEMBER_P(job, texts[i].offset), error)) {
            return false;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(integers); i++) {
        if (!json_read_integer(json, integers[i].name, integers[i].minimum, integers[i].maximum,
                               G_STRUCT_MEMBER_P(job, integers[i].offset), error)) {
            return false;
        }
    }
    int every = EVERY_NONE;
    bool is_read = json_read_choice(json, "every", every_names, &every, error) &&
                   job_read_labels(json, &job->labels, error) &&
                   job_read_cases(job, json_member(json, "cases"), error);
    job->every = (JobFanout)every;
    return is_read;
}

static bool check_commit(const char *name, const char *commit, GError **error)
{
    return commit == NULL || job_is_commit(commit) ||
           error_invalid(error, "%s: must be a commit's hash: %d to %d hex digits, in lower case",
                         name, COMMIT_DIGITS_MIN, COMMIT_DIGITS_MAX);
}

static bool check_word(const char *name, const char *text, GError **error)
{
    return text == NULL || job_is_plain_word(text) ||
           error_invalid(error,
                         "%s: must start with a letter or digit, and have only those and "
                         "_ . / + @ -",
                         name);
}

static bool check_only(const char *only, GError **error)
{
    g_autoptr(Selector) selector = selector_parse(only, error);
    if (selector == NULL) {
        return error_prefix(error, "only: ");
    }
    return selector_is_about_cases(selector) ||
           error_invalid(error, "only: takes op, label and parameters");
}

/* A branch that only labels a commit may be any text, and is then kept from recipes. */
static bool check(const Job *job, GError **error)
{
    if (job->suite == NULL && job->cases == NULL) {
        return error_invalid(error, "suite: is required, unless the job lists its cases");
    }
    if (job->baseline != NULL && (job->commit == NULL || job->recipe == NULL)) {
        return error_invalid(error, "baseline: needs a commit, and a recipe to build both");
    }
    if (job->every != EVERY_PAIR && (job->rounds > 0 || job->time_limit_s > 0)) {
        return error_invalid(error, "%s: is for a check of every pair",
                             job->rounds > 0 ? "rounds" : "time_limit_s");
    }
    if (job->every == EVERY_PAIR && (job->baseline != NULL || job->repeats > 1)) {
        return error_invalid(error, "every: pair cannot go with baseline or repeats");
    }
    return check_commit("commit", job->commit, error) &&
           check_commit("baseline", job->baseline, error) &&
           (job->commit != NULL || check_word("branch", job->branch, error)) &&
           check_word("recipe", job->recipe, error) && check_only(job->only, error);
}

Job *job_from_json(const cJSON *json, GError **error)
{
    g_autoptr(Job) job = job_new();
    bool is_sound = json_expect_object(json, job_members, error) &&
                    read_members(job, json, error) && check(job, error);
    return is_sound ? g_steal_pointer(&job) : NULL;
}

cJSON *job_to_json(const Job *job)
{
    cJSON *json = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        json_add_text_if_present(json, texts[i].name,
                                 G_STRUCT_MEMBER(char *, job, texts[i].offset));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(integers); i++) {
        int64_t integer = G_STRUCT_MEMBER(int64_t, job, integers[i].offset);
        if (integer >= integers[i].minimum) {
            json_add_number(json, integers[i].name, (double)integer);
        }
    }
    if (job->labels.count > 0) {
        fields_add_to_json(&job->labels, json, "labels");
    }
    json_add_text_if_present(json, "every", every_names[job->every]);
    if (job->cases != NULL) {
        cJSON_AddItemToObject(json, "cases", job_cases_to_json(job->cases));
    }
    return json;
}
