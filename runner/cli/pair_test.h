/* One pair's test for `gemmwatch pairs`: a command on a thread of its own, and the files it leaves.
 */
#ifndef RUNNER_CLI_PAIR_TEST_H
#define RUNNER_CLI_PAIR_TEST_H

#include "cli.h"

typedef struct {
    GStrv command; /* with {first} and {second} */
    const char *folder;
    int64_t time_limit_s;
    ImportOptions import;
} PairTestSetting;

typedef struct PairTest PairTest;

/* Rounds count from 0. The setting and the names must outlive it. */
PairTest *pair_test_start(const PairTestSetting *setting, guint round, const char *first,
                          const char *second);
void pair_test_wait(PairTest *test);

/*
 * After the wait, saves its output and its runs, among which is a failed one if it did not end
 * well.
 * `*failure` is then why. A test that our own stop cut off has not failed, and leaves no run.
 */
bool pair_test_save(PairTest *test, char **failure, GError **error);
void pair_test_free(PairTest *test);

#endif
