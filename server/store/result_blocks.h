/* The rows of the table `results`, each of which is a block of neighbours in a run's document. */
#ifndef SERVER_STORE_RESULT_BLOCKS_H
#define SERVER_STORE_RESULT_BLOCKS_H

#include "db/db.h"
#include "gemmwatch/run.h"

enum {
    BLOCK_RESULTS_MAX = 128 /* the migrations have it too */
};

typedef struct {
    int64_t run_id;
    guint number;
    Result *const *results;
    const guint *slots;
    guint count;
} ResultBlock;

/* How many of these results, of which there must be some, the next block takes. */
guint result_block_length(Result *const *results, guint count);

/* Adds a row for the statement result_copy. */
void result_block_write(const ResultBlock *block, GByteArray *copy);

/* Appends a row's results, which lack all that their slots say, and the slots' numbers (guint). */
void result_block_read(DbRow row, GPtrArray *results, GArray *slots);

#endif
