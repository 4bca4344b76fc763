/* Strings that many results have in common: ops, metrics, units and configs. Any may be NULL. */
#ifndef GEMMWATCH_NAME_H
#define GEMMWATCH_NAME_H

/* It may be the same memory as other copies of that text. */
const char *name_copy(const char *text);

/* Frees such a copy, or any string that g_free would. */
void name_free(const char *name);

/* Each frees `*owner` and stores a copy of `text`. The second frees `text` too. */
void name_replace(const char **owner, const char *text);
void name_take(const char **owner, char *text);

#endif
