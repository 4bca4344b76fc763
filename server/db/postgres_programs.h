/* Where PostgreSQL's server programs are, which distributions keep off PATH. */
#ifndef SERVER_DB_POSTGRES_PROGRAMS_H
#define SERVER_DB_POSTGRES_PROGRAMS_H

#include <glib.h>

/* The directory of the version that made `cluster_dir`; if that does not exist yet, the newest. */
char *postgres_programs_find(const char *cluster_dir, GError **error);

#endif
