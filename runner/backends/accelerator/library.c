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

/* A file that is there but does not load says more than the many that are absent. */
static void *open_file(const char *root, const char *directory, const char *file,
                       BackendMessage *trouble)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s", root, directory, file);
    void *handle = dlopen(path, RTLD_NOW);
    const char *reason = handle == NULL ? dlerror() : NULL;
    if (reason != NULL && trouble->text[0] == '\0' &&
        (strncmp(reason, path, strlen(path)) != 0 ||
         strstr(reason, "cannot open shared") == NULL)) {
        backend_say(trouble, "%s", reason);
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
                handle = open_file(places[i][0], places[i][1], library->files[j], trouble);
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
    for (const char *const *symbol = library->symbols; *symbol != NULL; symbol++) {
        if (dlsym(handle, *symbol) == NULL) {
            return backend_fail(message, "this node's version of %s has no %s; %s",
                                library->files[0], *symbol, library->sdk->advice);
        }
    }
    for (size_t i = 0; library->symbols[i] != NULL; i++) {
        void *function = dlsym(handle, library->symbols[i]);
        memcpy((char *)library->table + i * sizeof function, &function, sizeof function);
    }
    library->is_loaded = true;
    return true;
}
