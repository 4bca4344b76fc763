#include "channel.h"

#include "gemmwatch/proof.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#define MARK "@gemmwatch "

enum {
    READ_BYTES = 65536,
    WAIT_MAX_MS = 250, /* a signal that comes just before a wait does not end it */
    LINE_MAX_BYTES = 256 * 1024 * 1024,
};

Channel *channel_new(int read_fd, int write_fd)
{
    Channel *channel = g_new(Channel, 1);
    *channel = (Channel){.read_fd = read_fd,
                         .write_fd = write_fd,
                         .unread = g_string_new(NULL),
                         .unread_max_bytes = LINE_MAX_BYTES};
    return channel;
}

void channel_free(Channel *channel)
{
    close(channel->read_fd);
    if (channel->write_fd != channel->read_fd) {
        close(channel->write_fd);
    }
    g_string_free(channel->unread, TRUE);
    g_free(channel->sent.key);
    g_free(channel->received.key);
    g_free(channel);
}

void channel_sign(Channel *channel, const char *sending_key, const char *receiving_key)
{
    channel->sent = (Signing){.key = g_strdup(sending_key)};
    channel->received = (Signing){.key = g_strdup(receiving_key)};
    channel->is_strict = true;
    channel->unread_max_bytes = LINE_MAX_BYTES;
}

/* It stands before the mark, and covers the rest of the line. "" where there is no key. */
static char *next_signature(Signing *signing, const char *line, size_t size_bytes)
{
    if (signing->key == NULL) {
        return g_strdup("");
    }
    g_autofree char *key =
        g_strdup_printf("%s %" G_GUINT64_FORMAT, signing->key, signing->message_count++);
    return proof_of_text(key, line, size_bytes);
}

static char *line_for(const cJSON *message)
{
    g_autofree char *text = json_print(message);
    return g_strconcat(MARK, text, "\n", NULL);
}

void channel_send(Channel *channel, const cJSON *message)
{
    g_autofree char *plain = line_for(message);
    g_autofree char *signature = next_signature(&channel->sent, plain, strlen(plain) - 1);
    g_autofree char *line = g_strconcat(signature, plain, NULL);
    size_t size_bytes = strlen(line);
    for (size_t sent_bytes = 0; sent_bytes < size_bytes;) {
        ssize_t count =
            send(channel->write_fd, line + sent_bytes, size_bytes - sent_bytes, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            return;
        }
        sent_bytes += (size_t)MAX(count, 0);
    }
}

void channel_send_member(Channel *channel, const char *name, cJSON *value)
{
    g_autoptr(cJSON) message = cJSON_CreateObject();
    cJSON_AddItemToObject(message, name, value);
    channel_send(channel, message);
}

void channel_print(const cJSON *message)
{
    g_autofree char *line = line_for(message);
    fputs(line, stdout);
    fflush(stdout);
}

/*
 * What a backend prints is not data, but it may have left its line unfinished, or have a mark in
 * it. Sets `*mark` to where the message starts.
 */
static cJSON *message_in(const char *line, const char *end, const char **mark)
{
    for (const char *at = line;
         (*mark = memmem(at, (size_t)(end - at), MARK, strlen(MARK))) != NULL;) {
        at = *mark + strlen(MARK);
        cJSON *message = json_parse(at, (size_t)(end - at), NULL);
        if (message != NULL) {
            return message;
        }
    }
    return NULL;
}

static cJSON *take_strictly(Channel *channel)
{
    GString *unread = channel->unread;
    const char *end = memchr(unread->str, '\n', unread->len);
    if (end == NULL) {
        return NULL;
    }
    const char *mark = memmem(unread->str, (size_t)(end - unread->str), MARK, strlen(MARK));
    cJSON *message = NULL;
    if (mark != NULL) {
        g_autofree char *given = g_strndup(unread->str, (size_t)(mark - unread->str));
        g_autofree char *expected = next_signature(&channel->received, mark, (size_t)(end - mark));
        const char *text = mark + strlen(MARK);
        message =
            proof_matches(given, expected) ? json_parse(text, (size_t)(end - text), NULL) : NULL;
    }
    g_string_erase(unread, 0, message != NULL ? end - unread->str + 1 : -1);
    channel->has_ended |= message == NULL;
    return message;
}

cJSON *channel_take(Channel *channel)
{
    if (channel->is_strict) {
        return take_strictly(channel);
    }
    GString *unread = channel->unread;
    for (const char *end = NULL; (end = memchr(unread->str, '\n', unread->len)) != NULL;) {
        size_t size_bytes = (size_t)(end - unread->str);
        const char *mark = NULL;
        cJSON *message = message_in(unread->str, end, &mark);
        if (message == NULL || mark != unread->str) {
            fprintf(stderr, "%.*s\n", (int)((message != NULL ? mark : end) - unread->str),
                    unread->str);
        }
        g_string_erase(unread, 0, (gssize)size_bytes + 1);
        if (message != NULL) {
            return message;
        }
    }
    return NULL;
}

void channel_read(Channel *channel)
{
    char buffer[READ_BYTES];
    ssize_t count = read(channel->read_fd, buffer, sizeof buffer);
    if (count > 0 && channel->unread->len < channel->unread_max_bytes) {
        g_string_append_len(channel->unread, buffer, count);
    } else if (count >= 0 || errno != EINTR) {
        channel->has_ended = true;
    }
}

bool channel_wait(Channel *const *channels, size_t count, gint64 deadline_us)
{
    gint64 remaining_ms = (deadline_us - g_get_monotonic_time()) / 1000;
    if (remaining_ms <= 0) {
        return false;
    }
    g_autofree struct pollfd *polled = g_new(struct pollfd, count);
    for (size_t i = 0; i < count; i++) {
        polled[i] = (struct pollfd){channels[i]->has_ended ? -1 : channels[i]->read_fd, POLLIN, 0};
    }
    poll(polled, count, (int)MIN(remaining_ms, WAIT_MAX_MS));
    for (size_t i = 0; i < count; i++) {
        if (polled[i].revents != 0) {
            channel_read(channels[i]);
        }
    }
    return true;
}

cJSON *channel_receive(Channel *channel, gint64 deadline_us)
{
    cJSON *message = channel_take(channel);
    while (message == NULL && !channel->has_ended && channel_wait(&channel, 1, deadline_us)) {
        message = channel_take(channel);
    }
    return message;
}

void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

gint64 deadline_after(double seconds)
{
    return g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
}
