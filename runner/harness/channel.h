/* JSON messages between processes, one a line, among whatever else is printed there. */
#ifndef RUNNER_HARNESS_CHANNEL_H
#define RUNNER_HARNESS_CHANNEL_H

#include "gemmwatch/json.h"

/* For one direction of a signed channel. The count keeps a message from being replayed. */
typedef struct {
    char *key;
    guint64 message_count;
} Signing;

typedef struct {
    int read_fd;
    int write_fd; /* a socket, so that a peer that has gone raises no SIGPIPE */
    GString *unread;
    size_t unread_max_bytes; /* past this, it ends */
    bool is_strict;          /* a line that is no message ends it, and is not shown */
    Signing sent;
    Signing received;
    bool has_ended;
} Channel;

/* It takes over the descriptors, which may be one and the same. */
Channel *channel_new(int read_fd, int write_fd);
void channel_free(Channel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, channel_free)

/* From now on each message is signed, and one with a wrong signature ends the channel. */
void channel_sign(Channel *channel, const char *sending_key, const char *receiving_key);

/* A peer that has gone is noticed by reading, not here. */
void channel_send(Channel *channel, const cJSON *message);

/* Sends {name: value}, and frees `value`. */
void channel_send_member(Channel *channel, const char *name, cJSON *value);

/* The same line as channel_send, on standard output. */
void channel_print(const cJSON *message);

/* The next message that has arrived whole, or NULL. Other text is passed to standard error. */
cJSON *channel_take(Channel *channel);

/* Reads what has arrived, and waits if nothing has. */
void channel_read(Channel *channel);

/* Waits a moment at most for one of them to have more, or to end. Gives false once the deadline has
 * passed. */
bool channel_wait(Channel *const *channels, size_t count, gint64 deadline_us);

/* Waits for the next message. NULL if the channel ends, or the deadline passes, before it. */
cJSON *channel_receive(Channel *channel, gint64 deadline_us);

/* A large job has more ranks, or pairs, than the usual soft limit on open files. */
void allow_many_descriptors(void);

/* On the monotonic clock. G_MAXINT64 is never. */
gint64 deadline_after(double seconds);

#endif
