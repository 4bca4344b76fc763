#include "mask.h"

#include "gemmwatch/json.h"
#include "gemmwatch/text.h"

#include <string.h>

#define TOKEN_PATTERN "(gw_[0-9a-f]{16,}[\\w-]*)"

/* People leave a password's slashes unescaped, but digits and a slash after a colon are a port. */
#define CREDENTIALS_PATTERN                                                                        \
    ":\\\\?/\\\\?/(?!git@)([^\\s/:]{0,256}:(?!\\d+/)[^\\s@]{0,4096}(?:@[^\\s/@]{0,256})*|"         \
    "[^\\s/]{1,4096})@"

enum {
    KEY_BYTES = sizeof(guint32),
    PIECE_BYTES = 12,
    LINE_MAX_BYTES = 65536,
    CUT_MARGIN_BYTES = 16384, /* searched but not shown, since a secret may have lost its start */
};

/* Text to look for, of which the bytes from `start` to `end` are hidden. */
typedef struct {
    size_t start;
    size_t end;
    size_t size_bytes;
    char text[];
} Needle;

struct Mask {
    GHashTable *needles; /* a GPtrArray of those that begin with the same four bytes */
    GRegex *token;
    GRegex *credentials;
};

Mask *mask_new(void)
{
    Mask *mask = g_new(Mask, 1);
    *mask = (Mask){g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
                   g_regex_new(TOKEN_PATTERN, G_REGEX_RAW, 0, NULL),
                   g_regex_new(CREDENTIALS_PATTERN, G_REGEX_RAW, 0, NULL)};
    return mask;
}

void mask_free(Mask *mask)
{
    g_hash_table_unref(mask->needles);
    g_regex_unref(mask->token);
    g_regex_unref(mask->credentials);
    g_free(mask);
}

static gpointer key_at(const char *text)
{
    guint32 key = 0;
    memcpy(&key, text, KEY_BYTES);
    return GUINT_TO_POINTER(key);
}

static void add_needle(Mask *mask, const char *before, const char *hidden, size_t hidden_bytes,
                       const char *after)
{
    g_autofree char *text = g_strdup_printf("%s%.*s%s", before, (int)hidden_bytes, hidden, after);
    size_t size_bytes = strlen(text);
    if (size_bytes < KEY_BYTES) {
        return;
    }
    GPtrArray *alike = g_hash_table_lookup(mask->needles, key_at(text));
    if (alike == NULL) {
        alike = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(mask->needles, key_at(text), alike);
    }
    for (guint i = 0; i < alike->len; i++) {
        if (g_str_equal(((const Needle *)alike->pdata[i])->text, text)) {
            return;
        }
    }
    Needle *needle = g_malloc(sizeof(Needle) + size_bytes + 1);
    *needle = (Needle){strlen(before), size_bytes - strlen(after), size_bytes};
    memcpy(needle->text, text, size_bytes + 1);
    g_ptr_array_add(alike, needle);
}

/* Pieces are found however a tool wraps, quotes or shortens the whole. */
static void add_pieces(Mask *mask, const char *text)
{
    size_t size_bytes = strlen(text);
    size_t piece_bytes = MIN(size_bytes, PIECE_BYTES);
    for (size_t i = 0; i + piece_bytes <= size_bytes; i++) {
        add_needle(mask, "", text + i, piece_bytes, "");
    }
}

/* Within longer data a secret has three encodings, whose ends depend on its neighbours. */
static void add_base64(Mask *mask, const char *secret)
{
    for (size_t shift = 0; shift < 3; shift++) {
        g_autofree char *shifted = g_strdup_printf("%.*s%s", (int)shift, "..", secret);
        g_autofree char *code = g_base64_encode((const guchar *)shifted, strlen(shifted));
        char *own = code + (shift * 4 + 2) / 3;
        add_pieces(mask, own);
        code[strlen(shifted) * 4 / 3] = '\0';
        add_pieces(mask, own);
        add_pieces(mask, g_strdelimit(g_strdelimit(own, "+", '-'), "/", '_'));
    }
}

/* Encoders differ in what they leave alone, in how they write a space, and in letter case. */
static void add_url_encoded(Mask *mask, const char *secret)
{
    static const char *const spared[] = {"", "/", "!*'()"};
    for (size_t i = 0; i < G_N_ELEMENTS(spared); i++) {
        g_autoptr(GString) code = g_string_new(NULL);
        add_pieces(mask, g_string_append_uri_escaped(code, secret, spared[i], FALSE)->str);
        g_string_replace(code, "%20", "+", 0);
        add_pieces(mask, code->str);
        for (char *at = strchr(code->str, '%'); at != NULL; at = strchr(at + 1, '%')) {
            at[1] = g_ascii_tolower(at[1]);
            at[2] = g_ascii_tolower(at[2]);
        }
        add_pieces(mask, code->str);
    }
}

static void add_encodings(Mask *mask, const char *secret)
{
    add_base64(mask, secret);
    add_url_encoded(mask, secret);
    g_autoptr(GString) hex = g_string_new(NULL);
    for (const char *at = secret; *at != '\0'; at++) {
        g_string_append_printf(hex, "%02x", (guchar)*at);
    }
    add_pieces(mask, hex->str);
    g_autoptr(cJSON) string = cJSON_CreateString(secret);
    g_autofree char *quoted = cJSON_PrintUnformatted(string);
    quoted[strlen(quoted) - 1] = '\0';
    add_pieces(mask, quoted + 1);
}

/* As it will be shown, so that no colour code within a secret lets it through. */
static char *tidy_copy(const char *bytes, size_t size_bytes)
{
    char *text = g_utf8_make_valid(bytes, (gssize)size_bytes);
    text_tidy(text);
    return text;
}

void mask_add(Mask *mask, const char *secret)
{
    if (strlen(secret) < KEY_BYTES) {
        return;
    }
    add_encodings(mask, secret);
    g_autofree char *tidy = tidy_copy(secret, strlen(secret));
    g_auto(GStrv) lines = g_strsplit(tidy, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        add_pieces(mask, g_strstrip(*line));

        /* An error message may quote just the start. */
        for (size_t kept = KEY_BYTES; kept < MIN(strlen(*line), PIECE_BYTES); kept++) {
            add_needle(mask, "", *line, kept, "...");
        }
    }
}

void mask_add_variable(Mask *mask, const char *name, const char *value)
{
    static const char *const joints[] = {"=", "=\"", "='", ": ", "\":\"", "\": \"", "': '"};
    for (size_t i = 0; i < G_N_ELEMENTS(joints); i++) {
        g_autofree char *before = g_strconcat(name, joints[i], NULL);
        add_needle(mask, before, value, strcspn(value, "\r\n"), "");
    }
}

void mask_add_credentials(Mask *mask, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(mask->credentials, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *written = g_match_info_fetch(match, 1);
        g_autofree char *decoded = g_uri_unescape_string(written, NULL);
        const char *const forms[] = {written, decoded, NULL};
        for (const char *const *form = forms; *form != NULL; form++) {
            /* A user with no password is a login name if it is short, and else a token. */
            const char *colon = strchr(*form, ':');
            if (colon != NULL || strlen(*form) >= PIECE_BYTES) {
                mask_add(mask, *form);
                mask_add(mask, colon != NULL ? colon + 1 : "");
            }
        }
    }
}

static void mark_pattern(const GRegex *pattern, const char *text, char *is_hidden)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 1, &start, &end);
        memset(is_hidden + start, true, (size_t)(end - start));
    }
}

/* Gives a flag for each byte. Secrets may overlap, so all are found before any is replaced. */
static char *mark(const Mask *mask, const char *text, size_t size_bytes)
{
    char *is_hidden = g_malloc0(size_bytes + 1);
    for (size_t at = 0; at + KEY_BYTES <= size_bytes; at++) {
        const GPtrArray *alike = g_hash_table_lookup(mask->needles, key_at(text + at));
        for (guint i = 0; alike != NULL && i < alike->len; i++) {
            const Needle *needle = alike->pdata[i];
            if (strncmp(text + at, needle->text, needle->size_bytes) == 0) {
                memset(is_hidden + at + needle->start, true, needle->end - needle->start);
            }
        }
    }
    if (strstr(text, "gw_") != NULL) {
        mark_pattern(mask->token, text, is_hidden);
    }
    if (strchr(text, '@') != NULL) {
        mark_pattern(mask->credentials, text, is_hidden);
    }
    return is_hidden;
}

/* Gives whether it hid anything. A character is hidden whole if any of its bytes is. */
static bool append_masked(const Mask *mask, const char *text, size_t skipped_bytes, GString *out)
{
    size_t size_bytes = strlen(text);
    g_autofree char *marks = mask != NULL ? mark(mask, text, size_bytes) : NULL;
    bool has_hidden = false;
    bool was_hidden = false;
    for (size_t at = 0, width = 0; at < size_bytes; at += width) {
        width = (size_t)g_utf8_skip[(guchar)text[at]];
        if (at < skipped_bytes) {
            continue;
        }
        bool is_hidden = marks != NULL && memchr(marks + at, true, width) != NULL;
        if (!is_hidden) {
            g_string_append_len(out, text + at, (gssize)width);
        } else if (!was_hidden) {
            g_string_append(out, "***");
        }
        was_hidden = is_hidden;
        has_hidden |= is_hidden;
    }
    return has_hidden;
}

char *mask_text(const Mask *mask, const char *text)
{
    g_autofree char *tidy = tidy_copy(text, strlen(text));
    g_autoptr(GString) out = g_string_new(NULL);
    return g_utf8_make_valid(append_masked(mask, tidy, 0, out) ? out->str : text, -1);
}

void mask_flush(const Mask *mask, GString *pending, GString *out)
{
    size_t cut_bytes = pending->len > LINE_MAX_BYTES ? pending->len - LINE_MAX_BYTES : 0;
    g_autofree char *line = tidy_copy(pending->str + cut_bytes, pending->len - cut_bytes);
    append_masked(mask, line, cut_bytes > 0 ? CUT_MARGIN_BYTES : 0, out);
    g_string_truncate(pending, 0);
}

/* A progress bar ends its lines with a carriage return alone. */
void mask_feed(const Mask *mask, GString *pending, const char *bytes, size_t size_bytes,
               GString *out)
{
    for (const char *at = bytes; at < bytes + size_bytes; at++) {
        if (pending->len > 0 && pending->str[pending->len - 1] == '\r' && *at != '\n' &&
            *at != '\r') {
            mask_flush(mask, pending, out);
        }
        g_string_append_c(pending, *at);
        if (*at == '\n') {
            mask_flush(mask, pending, out);
        } else if (pending->len > (size_t)2 * LINE_MAX_BYTES) {
            g_string_erase(pending, 0, LINE_MAX_BYTES);
        }
    }
}
