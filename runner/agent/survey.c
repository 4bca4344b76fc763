#include "survey.h"

#include "gemmwatch/text.h"

#include <sys/eventfd.h>

struct Survey {
    GPtrArray *devices;
    const AgentConfig *config;
    int wake_fd;
    gint has_ended;
    GThread *thread;
};

static gpointer work(gpointer data)
{
    Survey *survey = data;
    offers_refresh(survey->devices, survey->config);
    g_atomic_int_set(&survey->has_ended, true);
    eventfd_write(survey->wake_fd, 1);
    return NULL;
}

Survey *survey_start(const GPtrArray *devices, const AgentConfig *config, int wake_fd)
{
    Survey *survey = g_new(Survey, 1);
    *survey = (Survey){.devices = g_ptr_array_new_with_free_func((GDestroyNotify)offer_free),
                       .config = config,
                       .wake_fd = wake_fd};
    for (guint i = 0; i < devices->len; i++) {
        g_ptr_array_add(survey->devices, offer_copy(devices->pdata[i]));
    }
    survey->thread = g_thread_new("survey", work, survey);
    return survey;
}

bool survey_has_ended(const Survey *survey)
{
    return g_atomic_int_get(&survey->has_ended);
}

void survey_finish(Survey *survey, GPtrArray *devices)
{
    g_thread_join(survey->thread);
    for (guint i = 0; i < devices->len; i++) {
        Offer *device = devices->pdata[i];
        const Offer *found = survey->devices->pdata[i];
        text_replace(&device->busy, found->busy);
        fields_clear(&device->env);
        device->env = fields_copy(&found->env);
    }
    g_ptr_array_unref(survey->devices);
    g_free(survey);
}
