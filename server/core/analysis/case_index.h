/* Finds the cases that could be the same problem as a given one. */
#ifndef CORE_ANALYSIS_CASE_INDEX_H
#define CORE_ANALYSIS_CASE_INDEX_H

#include "gemmwatch/case.h"

/* Closest first. */
typedef enum {
    FIT_EXACT,
    FIT_PLAIN_FORM, /* one has a pass and the other is its plain problem */
    FIT_UNSTATED,   /* they agree, as far as both say */
    FIT_NONE,
} Fit;

typedef struct CaseIndex CaseIndex;

/* The parameters named in `left_out`, which must outlive the index, play no part. */
CaseIndex *case_index_new(const GPtrArray *left_out);
void case_index_free(CaseIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CaseIndex, case_index_free)

/* Cases are numbered from 0 as they are added. */
void case_index_add(CaseIndex *index, const Case *subject);

typedef struct {
    Fit fit;        /* the closest that any case comes */
    guint count;    /* how many come that close */
    guint position; /* the first of them */
} CaseMatch;

CaseMatch case_index_find(const CaseIndex *index, const Case *subject);

/* Whether any case differs from it in no more than what sources often do not say. */
bool case_index_has_kin(const CaseIndex *index, const Case *subject);

#endif
