#include "interrupt.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <sys/eventfd.h>

static volatile sig_atomic_t caught;
static int wake_fd = -1;

static void on_signal(int number)
{
    int saved_errno = errno;
    caught = number != SIGPIPE ? number : caught;
    eventfd_write(wake_fd, 1);
    errno = saved_errno;
}

/* SIGPIPE is handled and not ignored, or child processes would inherit that. */
int interrupt_catch(void)
{
    wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    struct sigaction once = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_RESETHAND};
    struct sigaction always = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &once, NULL);
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGPIPE, &always, NULL);
    return wake_fd;
}

bool interrupt_has_come(void)
{
    return caught != 0;
}

void interrupt_pass_on(void)
{
    if (caught != 0) {
        raise(caught);
    }
}

void interrupt_sleep(double seconds)
{
    eventfd_t count = 0;
    if (poll(&(struct pollfd){.fd = wake_fd, .events = POLLIN}, 1, (int)(seconds * 1000)) > 0) {
        eventfd_read(wake_fd, &count);
    }
}
