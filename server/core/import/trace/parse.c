/* A trace's JSON, read as a stream of events. */
#include "events.h"

#include "gemmwatch/error.h"
#include "gemmwatch/text.h"

#include <math.h>
#include <string.h>
#include <yajl/yajl_parse.h>

/* A file that is in memory may have come from anyone, so what it unpacks to has a limit. */
#define IN_MEMORY_MAX_BYTES ((size_t)1 << 30)
#define STREAMED_MAX_BYTES ((size_t)64 << 30)

/* With this, no sum of a start and a duration overflows. */
#define TIME_MAX_NS 4e18

enum {
    /* YAJL reads a token again with each piece that it spans, which is quadratic. */
    TOKEN_MAX_MIB = 4,
    ARG_MAX_BYTES = 1 << 20,
    TEXT_MAX_BYTES = 8192,
    DEPTH_MAX = 64,
    DEVICES_MAX = 256,
};

/* Depths at which a member lies. */
enum {
    IN_TRACE = 1,
    IN_HEADER_OBJECT = 2,
    IN_EVENT = 3,
    IN_ARGS = 4,
};

/* Those below ARG_COUNT are an event's args. */
typedef enum {
    KEY_OTHER = ARG_COUNT,
    KEY_EVENTS,
    KEY_DEVICES,
    KEY_DISTRIBUTED,
    KEY_BASE_TIME,
    KEY_FACT,
    KEY_ID,
    KEY_DEVICE_NAME,
    KEY_PHASE,
    KEY_CATEGORY,
    KEY_NAME,
    KEY_PROCESS,
    KEY_THREAD,
    KEY_START,
    KEY_DURATION,
    KEY_ARGS,
    KEY_CORRELATION,
    KEY_EXTERNAL_ID,
    KEY_DEVICE,
} Key;

typedef struct {
    const char *text;
    size_t length;
    int key;
} KeyName;

#define NAMED(text, key)                                                                           \
    {                                                                                              \
        text, sizeof(text) - 1, key                                                                \
    }
#define OTHERS                                                                                     \
    {                                                                                              \
        NULL, 0, KEY_OTHER                                                                         \
    }

static const KeyName trace_keys[] = {
    NAMED("traceEvents", KEY_EVENTS),          NAMED("deviceProperties", KEY_DEVICES),
    NAMED("distributedInfo", KEY_DISTRIBUTED), NAMED("baseTimeNanoseconds", KEY_BASE_TIME),
    NAMED("cuda_runtime_version", KEY_FACT),   NAMED("cuda_driver_version", KEY_FACT),
    NAMED("hip_runtime_version", KEY_FACT),    OTHERS};

static const KeyName distributed_keys[] = {NAMED(TRACE_ENV_RANK, KEY_FACT),
                                           NAMED(TRACE_ENV_WORLD_SIZE, KEY_FACT),
                                           NAMED("pg_count", KEY_FACT), OTHERS};

static const KeyName device_keys[] = {NAMED("id", KEY_ID), NAMED("name", KEY_DEVICE_NAME), OTHERS};

static const KeyName event_keys[] = {
    NAMED("ph", KEY_PHASE),     NAMED("cat", KEY_CATEGORY), NAMED("name", KEY_NAME),
    NAMED("pid", KEY_PROCESS),  NAMED("tid", KEY_THREAD),   NAMED("ts", KEY_START),
    NAMED("dur", KEY_DURATION), NAMED("args", KEY_ARGS),    OTHERS};

static const KeyName arg_keys[] = {NAMED("External id", KEY_EXTERNAL_ID),
                                   NAMED("external id", KEY_EXTERNAL_ID),
                                   NAMED("correlation", KEY_CORRELATION),
                                   NAMED("device", KEY_DEVICE),
                                   NAMED("Input Dims", ARG_DIMS),
                                   NAMED("Input dims", ARG_DIMS),
                                   NAMED("Input type", ARG_TYPES),
                                   NAMED("Input Strides", ARG_STRIDES),
                                   NAMED("Concrete Inputs", ARG_VALUES),
                                   NAMED("Collective name", ARG_COLLECTIVE),
                                   NAMED("In msg nelems", ARG_IN_COUNT),
                                   NAMED("Out msg nelems", ARG_OUT_COUNT),
                                   NAMED("Group size", ARG_GROUP_SIZE),
                                   NAMED("dtype", ARG_DTYPE),
                                   OTHERS};

static const KeyName no_keys[] = {OTHERS};

typedef struct {
    Trace *trace;
    yajl_handle yajl;
    int depth;
    int section; /* the member of the trace that is being read */
    bool is_in_args;
    const KeyName *key; /* whose value is being read */
    Event event;        /* or a device's id and name */
    size_t read_bytes;
    size_t token_bytes; /* read since the last value or name */
    GError *error;
} Parser;

static const KeyName *find_key(const KeyName *keys, const unsigned char *text, size_t length)
{
    while (keys->text != NULL && (keys->length != length || memcmp(keys->text, text, length))) {
        keys++;
    }
    return keys;
}

static const KeyName *keys_here(const Parser *parser)
{
    switch (parser->depth) {
    case IN_TRACE:
        return trace_keys;
    case IN_HEADER_OBJECT:
        return parser->section == KEY_DISTRIBUTED ? distributed_keys : no_keys;
    case IN_EVENT:
        if (parser->section == KEY_DEVICES) {
            return device_keys;
        }
        return parser->section == KEY_EVENTS ? event_keys : no_keys;
    case IN_ARGS:
        return parser->is_in_args ? arg_keys : no_keys;
    default:
        return no_keys;
    }
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
    Parser *parser = data;
    parser->token_bytes = 0;
    parser->key = find_key(keys_here(parser), text, length);
    if (parser->depth == IN_TRACE) {
        parser->section = parser->key->key;
    } else if (parser->depth == IN_EVENT) {
        parser->is_in_args = parser->key->key == KEY_ARGS;
    }
    return true;
}

/* Microseconds since 1970, with three decimals, have more digits than a double keeps. */
static int64_t read_scaled(const char *text, size_t length, int decimals)
{
    char copy[NUMBER_TEXT_BYTES * 2] = "";
    memcpy(copy, text, MIN(length, sizeof copy - 1));
    int64_t scale = decimals == 0 ? 1 : 1000;
    char *end = NULL;
    int64_t whole = strtoll(copy, &end, 10);
    if (end == copy || fabs((double)whole * (double)scale) > TIME_MAX_NS) {
        return TRACE_NONE;
    }
    if (strpbrk(end, "eE") != NULL || copy[0] == '-') {
        double number = g_ascii_strtod(copy, NULL) * (double)scale;
        return fabs(number) <= TIME_MAX_NS ? llround(number) : TRACE_NONE;
    }
    end += *end == '.';
    for (int i = 0; i < decimals; i++) {
        whole = whole * 10 + (g_ascii_isdigit(*end) ? *end++ - '0' : 0);
    }
    return whole + (decimals > 0 && *end >= '5' && *end <= '9');
}

static void assign(GString *field, const char *text, size_t length)
{
    g_string_append_len(g_string_truncate(field, 0), text, (gssize)MIN(length, TEXT_MAX_BYTES));
}

/* Where the next piece of an arg's JSON goes, after its comma; NULL if it is not wanted. */
static GString *arg_out(Parser *parser)
{
    GString *out = parser->key->key < ARG_COUNT ? parser->event.args[parser->key->key] : NULL;
    if (out == NULL || out->len > ARG_MAX_BYTES) {
        return NULL;
    }
    return out->len > 0 && out->str[out->len - 1] != '[' ? g_string_append_c(out, ',') : out;
}

static void add_fact(Parser *parser, const char *text, size_t length)
{
    int64_t number = read_scaled(text, length, 0);
    if (number >= 0) {
        fields_set_number(&parser->trace->facts, parser->key->text, (double)number);
    }
}

/* Older traces quote some numbers. */
static void take_value(Parser *parser, const char *text, size_t length)
{
    Event *event = &parser->event;
    switch (parser->key->key) {
    case KEY_PHASE:
        assign(event->phase, text, length);
        break;
    case KEY_CATEGORY:
        assign(event->category, text, length);
        break;
    case KEY_NAME:
    case KEY_DEVICE_NAME:
        assign(event->name, text, length);
        break;
    case KEY_PROCESS:
        assign(event->process, text, length);
        break;
    case KEY_THREAD:
        assign(event->thread, text, length);
        break;
    case KEY_START:
        event->start_ns = read_scaled(text, length, 3);
        break;
    case KEY_DURATION:
        event->duration_ns = read_scaled(text, length, 3);
        break;
    case KEY_CORRELATION:
        event->correlation = read_scaled(text, length, 0);
        break;
    case KEY_EXTERNAL_ID:
        event->external_id = read_scaled(text, length, 0);
        break;
    case KEY_DEVICE:
    case KEY_ID:
        event->device = read_scaled(text, length, 0);
        break;
    case KEY_BASE_TIME:
        parser->trace->base_ns = MAX(read_scaled(text, length, 0), 0);
        break;
    case KEY_FACT:
        add_fact(parser, text, length);
        break;
    default:
        break;
    }
}

static int on_number(void *data, const char *text, size_t length)
{
    Parser *parser = data;
    parser->token_bytes = 0;
    GString *out = arg_out(parser);
    if (out != NULL) {
        g_string_append_len(out, text, (gssize)length);
    }
    take_value(parser, text, length);
    return true;
}

static int on_string(void *data, const unsigned char *text, size_t length)
{
    Parser *parser = data;
    parser->token_bytes = 0;
    GString *out = arg_out(parser);
    if (out == NULL) {
        take_value(parser, (const char *)text, length);
        return true;
    }
    g_string_append_c(out, '"');
    for (size_t i = 0; i < MIN(length, NAME_MAX_BYTES); i++) {
        bool is_plain = g_ascii_isprint(text[i]) && text[i] != '"' && text[i] != '\\';
        g_string_append_c(out, is_plain ? (char)text[i] : '?');
    }
    g_string_append_c(out, '"');
    return true;
}

/* It keeps the places of a list's other items. */
static int on_null(void *data)
{
    return on_string(data, (const unsigned char *)"", 0);
}

static int on_boolean(void *data, G_GNUC_UNUSED int flag)
{
    return on_null(data);
}

static void each_text(Event *event, void (*visit)(GString **text))
{
    GString **texts[] = {&event->phase, &event->category, &event->name, &event->process,
                         &event->thread};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        visit(texts[i]);
    }
    for (size_t i = 0; i < ARG_COUNT; i++) {
        visit(&event->args[i]);
    }
}

static void empty_text(GString **text)
{
    *text = *text != NULL ? *text : g_string_new(NULL);
    (*text)->len = 0;
    (*text)->str[0] = '\0';
}

static void free_text(GString **text)
{
    g_string_free(*text, TRUE);
}

static void reset_event(Event *event)
{
    each_text(event, empty_text);
    event->start_ns = event->duration_ns = TRACE_NONE;
    event->correlation = event->external_id = event->device = TRACE_NONE;
}

static bool descend(Parser *parser)
{
    parser->token_bytes = 0;
    return ++parser->depth <= DEPTH_MAX ||
           error_invalid(&parser->error, "this trace nests more than %d deep", DEPTH_MAX);
}

static int on_object(void *data)
{
    Parser *parser = data;
    parser->key = no_keys;
    if (parser->depth + 1 == IN_EVENT) {
        reset_event(&parser->event);
    }
    return descend(parser);
}

static void add_device(Trace *trace, const Event *event)
{
    if (event->device >= 0 && event->device < DEVICES_MAX && event->name->len <= NAME_MAX_BYTES &&
        g_utf8_validate(event->name->str, -1, NULL)) {
        char id[NUMBER_TEXT_BYTES];
        g_autofree char *name = text_printable(event->name->str);
        fields_set_text(&trace->device_names, text_from_number((double)event->device, id),
                        g_strstrip(name));
    }
}

static int on_object_end(void *data)
{
    Parser *parser = data;
    if (parser->depth == IN_EVENT && parser->section == KEY_EVENTS) {
        trace_add_event(parser->trace, &parser->event);
    } else if (parser->depth == IN_EVENT && parser->section == KEY_DEVICES) {
        add_device(parser->trace, &parser->event);
    }
    parser->key = no_keys;
    parser->depth--;
    return true;
}

static int on_list(void *data)
{
    GString *out = arg_out(data);
    if (out != NULL) {
        g_string_append_c(out, '[');
    }
    return descend(data);
}

static int on_list_end(void *data)
{
    Parser *parser = data;
    if (parser->key->key < ARG_COUNT) {
        g_string_append_c(parser->event.args[parser->key->key], ']');
    }
    parser->depth--;
    return true;
}

static size_t mark_bytes(const char *bytes, size_t size_bytes)
{
    size_t length = strlen(BYTE_ORDER_MARK);
    return size_bytes >= length && memcmp(bytes, BYTE_ORDER_MARK, length) == 0 ? length : 0;
}

/* YAJL's longer message would quote the file, which may hold names that must not be logged. */
static void fail_malformed(Parser *parser)
{
    unsigned char *cause = yajl_get_error(parser->yajl, false, NULL, 0);
    error_set(&parser->error, ERROR_INVALID_INPUT, "this trace is damaged near byte %zu: %s",
              parser->read_bytes + yajl_get_bytes_consumed(parser->yajl),
              g_strchomp((char *)cause));
    yajl_free_error(parser->yajl, cause);
}

static void parse_piece(void *data, const char *bytes, size_t size_bytes)
{
    Parser *parser = data;
    if (parser->error != NULL) {
        return;
    }
    size_t skipped = parser->read_bytes == 0 ? mark_bytes(bytes, size_bytes) : 0;
    parser->token_bytes += size_bytes;
    if (yajl_parse(parser->yajl, (const unsigned char *)bytes + skipped, size_bytes - skipped) ==
        yajl_status_error) {
        fail_malformed(parser);
    } else if (parser->error == NULL && parser->token_bytes > (size_t)TOKEN_MAX_MIB << 20) {
        error_set(&parser->error, ERROR_TOO_LARGE, "this trace has a value of more than %d MiB",
                  TOKEN_MAX_MIB);
    }
    parser->read_bytes += size_bytes;
}

static bool parse_all(Parser *parser, const char *bytes, size_t size_bytes, const ByteSource *rest,
                      GError **error)
{
    size_t max_bytes = rest != NULL ? STREAMED_MAX_BYTES : IN_MEMORY_MAX_BYTES;
    if (gzip_is_packed(bytes, size_bytes)) {
        GzipOutcome outcome =
            gzip_unpack_stream(bytes, size_bytes, rest, max_bytes, parse_piece, parser);
        if (outcome.end != GZIP_STOPPED && !gzip_check_whole(outcome, error)) {
            return false;
        }
    } else {
        while (size_bytes > 0 && parser->error == NULL && parser->read_bytes <= max_bytes) {
            parse_piece(parser, bytes, size_bytes);
            size_bytes = rest != NULL ? rest->next(rest->data, &bytes) : 0;
        }
    }
    if (parser->error != NULL) {
        g_propagate_error(error, g_error_copy(parser->error));
        return false;
    }
    if (parser->read_bytes > max_bytes) {
        return error_fail(error, ERROR_TOO_LARGE, "this trace holds more than %zu GiB; %s",
                          max_bytes >> 30,
                          rest != NULL ? "record fewer steps" : "send it with gemmwatch submit");
    }
    return yajl_complete_parse(parser->yajl) == yajl_status_ok ||
           error_invalid(error,
                         "this trace is cut off after %zu bytes; copy it again, or let the "
                         "profiler finish writing it",
                         parser->read_bytes);
}

static yajl_handle new_yajl(const yajl_callbacks *callbacks, void *data)
{
    /* Kineto writes paths and annotations as they come, in whatever encoding. */
    yajl_handle yajl = yajl_alloc(callbacks, NULL, data);
    yajl_config(yajl, yajl_dont_validate_strings, 1);
    return yajl;
}

Trace *trace_read(const char *start, size_t size_bytes, const ByteSource *rest, GError **error)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_object_end,
                                             .yajl_start_array = on_list,
                                             .yajl_end_array = on_list_end};
    g_autoptr(Trace) trace = trace_new();
    Parser parser = {.trace = trace, .section = KEY_OTHER, .key = no_keys};
    parser.yajl = new_yajl(&callbacks, &parser);
    reset_event(&parser.event);
    bool is_read = parse_all(&parser, start, size_bytes, rest, error);
    each_text(&parser.event, free_text);
    yajl_free(parser.yajl);
    g_clear_error(&parser.error);
    return is_read ? g_steal_pointer(&trace) : NULL;
}

/* Stops at the first member that only a trace has. */
static int sniff_key(void *data, const unsigned char *text, size_t length)
{
    int key = find_key(trace_keys, text, length)->key;
    return *(int *)data != IN_TRACE || key == KEY_OTHER || key == KEY_FACT;
}

static int sniff_open(void *data)
{
    ++*(int *)data;
    return true;
}

static int sniff_close(void *data)
{
    --*(int *)data;
    return true;
}

bool trace_is_start(const char *bytes, size_t size_bytes)
{
    static const yajl_callbacks callbacks = {.yajl_start_map = sniff_open,
                                             .yajl_map_key = sniff_key,
                                             .yajl_end_map = sniff_close,
                                             .yajl_start_array = sniff_open,
                                             .yajl_end_array = sniff_close};
    g_autoptr(GString) unpacked = g_string_new(NULL);
    if (gzip_is_packed(bytes, size_bytes)) {
        gzip_unpack(bytes, size_bytes, TRACE_START_BYTES - 1, gzip_collect, unpacked);
        bytes = unpacked->str;
        size_bytes = unpacked->len;
    }
    size_t skipped = mark_bytes(bytes, size_bytes);
    int depth = 0;
    yajl_handle yajl = new_yajl(&callbacks, &depth);
    yajl_status status = yajl_parse(yajl, (const unsigned char *)bytes + skipped,
                                    MIN(size_bytes, TRACE_START_BYTES) - skipped);
    yajl_free(yajl);
    return status == yajl_status_client_canceled;
}
