/* What a candidate is judged against: its pin, history or reference, and what bears on the verdict.
 */
#ifndef SERVER_SERVICE_BASELINES_H
#define SERVER_SERVICE_BASELINES_H

#include "run_search.h"

/* Call once the candidate is resolved, and the baseline too if a selector was given for it. */
bool baselines_complete(RunSearch *search, GError **error);

#endif
