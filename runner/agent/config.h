/* What a node's owner allows its agent to do. docs/agents.md describes the file. */
#ifndef RUNNER_AGENT_CONFIG_H
#define RUNNER_AGENT_CONFIG_H

#include "gemmwatch/import.h"

/* Lists of commands hold a GStrv for each. A string that is absent is NULL. */
typedef struct {
    char *name;
    char *impl;
    char *devices; /* the backend whose devices it runs on */
    GStrv suites;
    bool takes_node;
    char *directory;
    GMutex *directory_lock; /* for jobs on different devices that would write the same files */
    Fields env;
    int64_t timeout_s;

    char *repository;
    GStrv fetch;
    GPtrArray *checkout;
    GPtrArray *build;

    char *backend;
    GStrv options;

    GStrv command; /* empty unless it imports */
    char *output;
    char *format;
    char *encoding;
    char *unit;
    char *mapping;
    Fields settings;
} Recipe;

/* The recipe of a job that names none. */
Recipe *recipe_new(void);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)
bool recipe_checks_out(const Recipe *recipe);
bool recipe_imports(const Recipe *recipe);

/* What may stand in braces in a recipe's commands and env. NULL-terminated. */
extern const char *const placeholder_names[];

/* Replaces each by its value. Fails where that is absent. */
char *placeholders_fill(const char *text, const Fields *values, GError **error);

/* The text before, between and after them. */
GStrv placeholders_split(const char *text);

typedef struct {
    char *node;
    Fields labels;
    GStrv backends; /* empty for every built-in one that has a device */
    char *work_dir;
    double poll_s;
    int64_t lease_s;
    bool measures_when_busy;
    GPtrArray *recipes;
} AgentConfig;

AgentConfig *agent_config_new(void);
void agent_config_free(AgentConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgentConfig, agent_config_free)
bool agent_config_read(AgentConfig *config, const cJSON *json, GError **error);
const Recipe *agent_config_recipe(const AgentConfig *config, const char *name);

#endif
