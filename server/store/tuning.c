#include "tuning.h"

#include "case_sets.h"

#include <math.h>

/* Its one sample is the median. */
static Result *read_result(DbRow row)
{
    Result *result = result_new(case_sets_read_case(row));
    result->config = name_copy(db_text(row, "config"));
    fields_load(&result->tags, db_text(row, "tags"));
    double median = db_double(row, "median");
    if (isinf(median)) {
        result->check = CHECK_FAILED;
    } else {
        result_add_sample(result, median);
    }
    return result;
}

static Run *read_run(DbRow row)
{
    Run *run = run_new();
    run->id = db_integer(row, "run_id");
    run->impl = g_strdup(db_text(row, "impl"));
    run->device = g_strdup(db_text(row, "device"));
    fields_load(&run->env, db_text(row, "env"));
    g_ptr_array_add(run->results, read_result(row));
    return run;
}

GPtrArray *tuning_find(Db *db, const TuningFilter *filter, int64_t *next_case_id, GError **error)
{
    g_auto(DbParams) params = {0};
    db_bind_text(&params, filter->device);
    db_bind_text(&params, filter->impl);
    db_bind_text(&params, filter->branch);
    db_bind_integer(&params, filter->after_case_id);
    db_bind_integer(&params, filter->case_limit);
    if (filter->cases != NULL) {
        case_sets_bind_cases(&params, filter->cases);
    } else {
        db_bind_list(&params, NULL);
    }
    g_autoptr(DbRows) rows = db_query(db, "tuning_find", &params, error);
    if (rows == NULL) {
        return NULL;
    }
    DbRow row = {rows, 0};
    *next_case_id =
        db_integer(row, "case_count") == filter->case_limit ? db_integer(row, "last_case_id") : 0;
    GPtrArray *runs = run_list_new();
    for (; row.position < db_row_count(rows) && db_text(row, "op") != NULL; row.position++) {
        g_ptr_array_add(runs, read_run(row));
    }
    return runs;
}
