/* Flipped bytes seldom turn one number into another that matters, or move a whole line. */
#include <glib.h>
#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size_bytes, size_t max_bytes);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_bytes, size_t max_bytes, unsigned seed);

static const char extremes[] =
    "0 -0 -1 1 0.5 255 32768 65536 2147483647 2147483648 4294967296 9007199254740991 "
    "9007199254740993 9223372036854775807 9223372036854775808 18446744073709551616 1e19 1e308 "
    "1.7976931348623157e308 1e-308 5e-324 1e999 nan inf 0x10 1,000 null true \"\" [] {}";

/* Widens a position to the bytes about it that are, or with `!is_in` are not, in the set. */
static size_t span_about(const GString *text, size_t *start, const char *set, gboolean is_in)
{
    size_t end = *start;
    while (*start > 0 && (strchr(set, text->str[*start - 1]) != NULL) == is_in) {
        (*start)--;
    }
    while (end < text->len && (strchr(set, text->str[end]) != NULL) == is_in) {
        end++;
    }
    return end - *start;
}

static size_t pick(GRand *random, size_t count)
{
    return count > 0 ? g_rand_int(random) % count : 0;
}

static void replace_number(GString *text, GRand *random)
{
    g_auto(GStrv) numbers = g_strsplit(extremes, " ", -1);
    size_t start = pick(random, text->len);
    start += strcspn(text->str + start, "0123456789");
    size_t length = span_about(text, &start, "0123456789.", TRUE);
    g_string_erase(text, (gssize)start, (gssize)length);
    g_string_insert(text, (gssize)start, numbers[pick(random, g_strv_length(numbers))]);
}

/* Writes one line or word over another, or drops it. */
static void replace_piece(GString *text, GRand *random, const char *separators)
{
    size_t from = pick(random, text->len);
    size_t to = pick(random, text->len);
    size_t from_length = span_about(text, &from, separators, FALSE);
    size_t to_length = span_about(text, &to, separators, FALSE);
    g_autofree char *piece = g_strndup(text->str + from, pick(random, 4) > 0 ? from_length : 0);
    g_string_erase(text, (gssize)to, (gssize)to_length);
    g_string_insert(text, (gssize)to, piece);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_bytes, size_t max_bytes, unsigned seed)
{
    if (seed % 2 == 0) {
        return LLVMFuzzerMutate(data, size_bytes, max_bytes);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size_bytes);
    if (g_rand_boolean(random)) {
        replace_number(text, random);
    } else {
        replace_piece(text, random, g_rand_boolean(random) ? "\n" : " \t\n,:=|\"[]{}");
    }
    size_bytes = MIN(text->len, max_bytes);
    memcpy(data, text->str, size_bytes);
    return size_bytes;
}
