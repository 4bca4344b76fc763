/*
 * Preloaded, it moves the date by the days in the file WRONG_CLOCK_FILE, which may change
 * meanwhile. It allocates nothing: jemalloc reads the clock as it starts, which libfaketime cannot
 * bear.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static time_t offset_s(void)
{
    const char *path = getenv("WRONG_CLOCK_FILE");
    int file = path != NULL ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) {
        return 0;
    }
    char days[32] = "";
    ssize_t count = read(file, days, sizeof days - 1);
    close(file);
    return count > 0 ? strtol(days, NULL, 10) * 86400 : 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int status = (int)syscall(SYS_clock_gettime, clock, now);
    now->tv_sec += status == 0 && clock == CLOCK_REALTIME ? offset_s() : 0;
    return status;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    int status = (int)syscall(SYS_gettimeofday, now, zone);
    now->tv_sec += status == 0 ? offset_s() : 0;
    return status;
}
