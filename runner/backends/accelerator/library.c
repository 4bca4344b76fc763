#include "library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

int code_of(const Code *table, const char *name)
{
    while (table->name != NULL && !is(table->name, name)) {
        table++;
    }
    return table->name != NULL ? table->code : -1;
}

/* A file that is there but will not do says more than the many that are absent. */
static void *open_file(const Library *library, const char *path, BackendMessage *trouble)
{
    void *handle = dlopen(path, RTLD_NOW);
    const char *reason = handle == NULL ? dlerror() : NULL;
    bool is_first = trouble->text[0] == '\0';
    if (reason != NULL && is_first &&
        (strncmp(reason, path, strlen(path)) != 0 ||
         strstr(reason, "cannot open shared") == NULL)) {
        backend_say(trouble, "%s", reason);
    }
    for (const char *const *symbol = library->symbols; handle != NULL && *symbol != NULL;
         symbol++) {
        handle = dlsym(handle, *symbol) != NULL ? handle : NULL;
        if (handle == NULL && is_first) {
            backend_say(trouble, "%s has no %s", path, *symbol);
        }
    }
    return handle;
}

static void *open_anywhere(const Library *library, BackendMessage *trouble)
{
    const char *root = getenv(library->sdk->root_variable);
    const char *usual_root = library->sdk->usual_root;
    const char *const places[][2] = {{root, "/lib64/"},
                                     {root, "/lib/"},
                                     {"", ""},
                                     {usual_root, "/lib64/"},
                                     {usual_root, "/lib/"}};
    void *handle = NULL;
    for (size_t i = 0; handle == NULL && i < COUNT_OF(places); i++) {
        for (size_t j = 0; handle == NULL && places[i][0] != NULL && j < COUNT_OF(library->files);
             j++) {
            if (library->files[j] != NULL) {
                char path[PATH_MAX];
                snprintf(path, sizeof path, "%s%s%s", places[i][0], places[i][1],
                         library->files[j]);
                handle = open_file(library, path, trouble);
            }
        }
    }
    return handle;
}

bool library_load(Library *library, BackendMessage *message)
{
    if (library->is_loaded) {
        return true;
    }
    BackendMessage trouble = {0};
    BackendMessage unwanted;
    message = message != NULL ? message : &unwanted;
    void *handle = open_anywhere(library, &trouble);
    if (handle == NULL) {
        return backend_fail(message, "%s %s%s; %s", library->files[0],
                            trouble.text[0] ? "does not load: " : "was not found", trouble.text,
                            library->sdk->advice);
    }
    for (size_t i = 0; library->symbols[i] != NULL; i++) {
        void *function = dlsym(handle, library->symbols[i]);
        memcpy((char *)library->table + i * sizeof function, &function, sizeof function);
    }
    library->is_loaded = true;
    return true;
}
