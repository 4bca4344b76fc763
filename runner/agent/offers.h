/* The devices that an agent offers, and whether other work is using them. */
#ifndef RUNNER_AGENT_OFFERS_H
#define RUNNER_AGENT_OFFERS_H

#include "config.h"

typedef struct {
    char *backend;
    int index;
    bool has_siblings;
    char *model;
    Fields env;
    char *busy;    /* the other work that it was doing when last asked, or NULL */
    bool is_taken; /* by a job of ours */
} Offer;

Offer *offer_copy(const Offer *device);
void offer_free(Offer *device);

/* Offer *, of the configured backends or else the built-in ones. Settles each recipe's `devices`.
 */
GPtrArray *offers_find(AgentConfig *config, GError **error);

/* Asks again about their drivers and their other work. */
void offers_refresh(GPtrArray *devices, const AgentConfig *config);

/* The other work that the device, or with `with_siblings` any of its backend's, is doing now. */
char *offer_find_other_work(const Offer *device, bool with_siblings);

/* Its backend, index and model. */
cJSON *offer_to_json(const Offer *device);

#endif
