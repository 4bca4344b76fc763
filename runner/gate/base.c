#include "base.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

void base_clear(Base *base)
{
    g_free(base->commit);
    g_free(base->reason);
}

static bool explain_no_base(const Checkout *checkout, const char *target, GError **error)
{
    const char *name = target != NULL ? target : "the default branch";
    if (checkout->is_shallow) {
        return error_fail(error, ERROR_UNAVAILABLE,
                          "this shallow clone does not reach where it left %s, and could not be "
                          "deepened; run `git fetch --unshallow`, and fetch that branch too",
                          name);
    }
    return error_fail(error, checkout->may_fetch ? ERROR_UNAVAILABLE : ERROR_INVALID_INPUT,
                      "git finds no commit that this one shares with %s; fetch it, or name another "
                      "with --against",
                      name);
}

/* A long-lived branch has no merge base, so it is held against its own past. */
static bool find_earlier(const Checkout *checkout, const Run *code, const char *measured,
                         Base *base, GError **error)
{
    /* In CI, local changes are the job's own, such as a version stamp. */
    bool judges_edits = checkout->is_modified && checkout->ci.kind == CI_NONE;
    const char *pushed_onto = checkout->ci.commit_before;
    const char *revision = "HEAD^";
    const char *reason = "the commit before";
    if (judges_edits) {
        revision = "HEAD";
        reason = "the same commit without the local changes";
    } else if (measured != NULL && text_list_contains(code->ancestry, measured)) {
        revision = measured;
        reason = "the last commit that was measured";
    } else if (pushed_onto != NULL && text_list_contains(code->ancestry, pushed_onto)) {
        revision = pushed_onto;
        reason = "the commit before this push";
    }
    base->commit = git_find_commit(&checkout->git, revision);
    base->reason = g_strdup(reason);
    return base->commit != NULL ||
           error_fail(error, ERROR_UNAVAILABLE, "%s",
                      checkout->is_shallow
                          ? "this shallow clone has no earlier commit; run `git fetch --unshallow`"
                          : "there is no earlier commit");
}

bool base_find(Checkout *checkout, const Run *code, const char *against, const char *measured,
               Base *base, GError **error)
{
    if (checkout->head == NULL) {
        return error_fail(error, checkout->is_refused ? ERROR_UNAVAILABLE : ERROR_INVALID_INPUT,
                          "with no history, the baseline comes from git, which %s",
                          checkout->is_refused ? "cannot read this checkout"
                                               : "has no commit here");
    }
    if (against != NULL || !provenance_is_long_lived(checkout, code)) {
        const char *target = against != NULL ? against : code->target_branch;
        base->commit = checkout_merge_base(checkout, checkout->head, target);
        base->reason = g_strconcat("the merge base with ",
                                   target != NULL ? target : "the nearest long-lived branch", NULL);
        return base->commit != NULL || explain_no_base(checkout, target, error);
    }
    return find_earlier(checkout, code, measured, base, error);
}
