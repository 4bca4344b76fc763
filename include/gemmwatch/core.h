/* Process-wide set-up that every program linking the core library needs. */
#ifndef GEMMWATCH_CORE_H
#define GEMMWATCH_CORE_H

#define GEMMWATCH_VERSION "0.1.0"

/* Call once, first thing in main. */
void core_init(void);

#endif
