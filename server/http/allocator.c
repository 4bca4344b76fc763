/*
 * jemalloc reads this at start, and MALLOC_CONF overrides it. Left alone, it returns freed pages
 * only while the program goes on allocating, so a server that fell idle would keep its peak. And
 * each arena keeps freed pages of its own, of which there would be four for every core.
 */
const char *malloc_conf = "background_thread:true,dirty_decay_ms:2000,narenas:2";
