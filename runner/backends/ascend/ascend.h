/* What the ascend backend's files share. */
#ifndef RUNNER_BACKENDS_ASCEND_ASCEND_H
#define RUNNER_BACKENDS_ASCEND_ASCEND_H

#include "../accelerator/library.h"
#include "../accelerator/vendor.h"
#include "api.h"

enum {
    ACL_CONSTANTS(CONSTANT_ENUMERATOR)
};

typedef struct {
    int index;
    void *stream;
} NpuDevice;

extern const Sdk cann_sdk;
extern NpuDevice npu;

/* device.c: whether the status is success. If not, it says that `action` failed, and why. */
bool npu_ok(int status, const char *action, BackendMessage *message);
bool npu_wait(BackendMessage *message);

/* dcmi.c */
void dcmi_describe(BackendSession *session);

#endif
