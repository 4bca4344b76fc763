/* The parts of a fleet's judgement. */
#ifndef CORE_HARDWARE_PEERS_H
#define CORE_HARDWARE_PEERS_H

#include "gemmwatch/fleet.h"

/* peers.c: gathers and judges the matrix's pairs, or else its single nodes and devices. */
PeerGroup peers_judge(const History *matrix, const Device *profile, bool takes_pairs);
void peers_clear(PeerGroup *peers);

static inline const Run *member_run(const Peer *member)
{
    return member->runs->pdata[member->runs->len - 1];
}

/* differences.c: what sets each member apart from most of the others. */
void members_find_differences(const GPtrArray *members);

#endif
