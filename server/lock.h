/* A mutex that is held to the end of the block. */
#ifndef SERVER_LOCK_H
#define SERVER_LOCK_H

#include <glib.h>

/* Clang does not count the variable's cleanup as a use. */
#define LOCK_FOR_BLOCK(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(mutex)

#endif
