/* What member.c needs of timeline.c. */
#ifndef CORE_HISTORY_TIMELINE_H
#define CORE_HISTORY_TIMELINE_H

#include "gemmwatch/member.h"

/* Sets the member's `own` timeline and its `stand_ins`. */
void member_find_timeline(Member *member);

const Timeline *member_pooled_timeline(Member *member);

#endif
