/*
 * The verdicts that people are paged on. Judging takes a comparison, so a verdict is kept until
 * what it rests on changes, and one call judges only for a short while. The rest have no verdict
 * yet.
 */
#ifndef SERVER_SERVICE_STANDINGS_H
#define SERVER_SERVICE_STANDINGS_H

#include "store/standings.h"

/* A verdict has `gate`, which may be null, and `time_s`, when the run that it is about was made. */
bool standings_of_suites(DbPool *pool, Standings *standings, GError **error);

#endif
