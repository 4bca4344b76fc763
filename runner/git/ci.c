#include "ci.h"

#include "gemmwatch/json.h"
#include "git.h"

#include <string.h>

static char *variable(const char *name)
{
    const char *value = process_variable(name);
    return value != NULL ? g_utf8_make_valid(value, -1) : NULL;
}

static bool is_set(const char *name)
{
    return process_variable(name) != NULL;
}

static bool is_equal(const char *name, const char *value)
{
    return g_strcmp0(g_getenv(name), value) == 0;
}

static void read_github_event(Ci *ci)
{
    g_autofree char *text = NULL;
    gsize size_bytes = 0;
    if (!is_set("GITHUB_EVENT_PATH") ||
        !g_file_get_contents(g_getenv("GITHUB_EVENT_PATH"), &text, &size_bytes, NULL)) {
        return;
    }
    g_autoptr(cJSON) event = json_parse(text, size_bytes, NULL);
    ci->default_branch = g_strdup(
        cJSON_GetStringValue(json_member(json_member(event, "repository"), "default_branch")));
    ci->commit_before = g_strdup(cJSON_GetStringValue(json_member(event, "before")));
    const cJSON *number = json_member(json_member(event, "pull_request"), "number");
    ci->number = cJSON_IsNumber(number) ? json_print(number) : NULL;
    const char *queue =
        cJSON_GetStringValue(json_member(json_member(event, "merge_group"), "base_ref"));
    if (ci->target_branch == NULL && queue != NULL && g_str_has_prefix(queue, HEADS_PREFIX)) {
        ci->target_branch = g_strdup(queue + strlen(HEADS_PREFIX));
    }
}

/* Under pull_request_target, GITHUB_REF_NAME is a long-lived branch, whatever is checked out. */
static Ci detect_github(void)
{
    Ci ci = {.kind = CI_GITHUB,
             .branch = variable("GITHUB_REF_NAME"),
             .commit = variable("GITHUB_SHA"),
             .target_branch = variable("GITHUB_BASE_REF")};
    read_github_event(&ci);
    size_t digits = ci.branch != NULL ? strspn(ci.branch, "0123456789") : 0;
    if (ci.number == NULL && digits > 0 && g_str_equal(ci.branch + digits, "/merge")) {
        ci.number = g_strndup(ci.branch, digits);
    }
    ci.is_pull_request = ci.number != NULL || ci.target_branch != NULL;
    if (ci.number != NULL || is_set("GITHUB_BASE_REF")) {
        g_free(ci.branch);
        ci.branch = g_strconcat(ci.number != NULL ? ci.number : "pull-request", "/merge", NULL);
    }
    ci.is_protected = !ci.is_pull_request && is_equal("GITHUB_REF_PROTECTED", "true") &&
                      !is_equal("GITHUB_REF_TYPE", "tag");
    return ci;
}

static Ci detect_gitlab(void)
{
    Ci ci = {.kind = CI_GITLAB,
             .commit = variable("CI_COMMIT_SHA"),
             .commit_before = variable("CI_COMMIT_BEFORE_SHA"),
             .default_branch = variable("CI_DEFAULT_BRANCH"),
             .number = variable("CI_MERGE_REQUEST_IID"),
             .target_branch = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")};
    ci.is_pull_request = ci.number != NULL;
    ci.branch = ci.is_pull_request ? g_strconcat("merge-request/", ci.number, NULL)
                                   : variable("CI_COMMIT_REF_NAME");
    ci.is_protected = !ci.is_pull_request && is_equal("CI_COMMIT_REF_PROTECTED", "true") &&
                      !is_set("CI_COMMIT_TAG");
    return ci;
}

/* Jenkins already calls a pull request's branch "PR-12". */
static Ci detect_jenkins(void)
{
    return (Ci){.kind = CI_JENKINS,
                .branch = variable("BRANCH_NAME"),
                .commit = variable("GIT_COMMIT"),
                .commit_before = variable("GIT_PREVIOUS_COMMIT"),
                .default_branch = is_set("BRANCH_IS_PRIMARY") ? variable("BRANCH_NAME") : NULL,
                .is_pull_request = is_set("CHANGE_ID"),
                .target_branch = variable("CHANGE_TARGET")};
}

Ci ci_detect(void)
{
    if (is_set("CI_MERGE_REQUEST_IID") || is_set("CI_COMMIT_REF_NAME")) {
        return detect_gitlab();
    }
    if (is_set("GITHUB_REF_NAME") || is_set("GITHUB_BASE_REF")) {
        return detect_github();
    }
    return is_set("BRANCH_NAME") ? detect_jenkins() : (Ci){0};
}

void ci_clear(Ci *ci)
{
    g_free(ci->branch);
    g_free(ci->commit);
    g_free(ci->commit_before);
    g_free(ci->default_branch);
    g_free(ci->number);
    g_free(ci->target_branch);
}
