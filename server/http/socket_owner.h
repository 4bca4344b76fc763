/* Whose process is at the other end of a connection within this machine. */
#ifndef SERVER_HTTP_SOCKET_OWNER_H
#define SERVER_HTTP_SOCKET_OWNER_H

#include <stdbool.h>

/* Whether it runs under a system account other than root and our own. False if Linux will not say.
 */
bool socket_peer_is_service(int connection);

#endif
