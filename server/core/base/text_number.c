/*
 * A double as text: the first of %.15g, %.16g and %.17g that reads back as the same double. Case
 * keys hold this form, so it must never change. Printing and reading back through the C library was
 * most of the cost of a large answer, so the usual sizes are done here, in exact integers.
 */
#include "gemmwatch/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 Wide;

enum {
    DIGITS_MIN = 15,
    DIGITS_MAX = 17,
    MANTISSA_BITS = 53,
    PLAIN_EXPONENT_MIN = -4, /* as %g has it */
};

/* Within these, a mantissa times a power of five fits in a Wide. */
#define EXACT_MIN 1e-12
#define EXACT_MAX 1e14

/* Fills the places before `end`, and gives the first. */
static char *write_digits(uint64_t integer, char *end)
{
    do {
        *--end = (char)('0' + integer % 10);
        integer /= 10;
    } while (integer > 0);
    return end;
}

static void write_integer(double number, char *out)
{
    char digits[NUMBER_TEXT_BYTES];
    char *end = digits + sizeof digits;
    char *first = write_digits((uint64_t)fabs(number), end);
    if (number < 0) {
        *--first = '-';
    }
    *(char *)mempcpy(out, first, (size_t)(end - first)) = '\0';
}

/* `exponent` is that of the first digit. */
static void write_decimal(uint64_t integer, int exponent, char *out)
{
    char digits[NUMBER_TEXT_BYTES];
    char *end = digits + sizeof digits;
    const char *first = write_digits(integer, end);
    bool is_plain = exponent >= PLAIN_EXPONENT_MIN;
    int whole_count = is_plain ? MAX(exponent + 1, 0) : 1;
    while (end > first + whole_count && end[-1] == '0') {
        end--;
    }

    out = whole_count > 0 ? mempcpy(out, first, (size_t)whole_count) : stpcpy(out, "0");
    first += whole_count;
    if (first < end) {
        out = mempcpy(out, ".000", whole_count > 0 ? 1 : (size_t)-exponent);
        out = mempcpy(out, first, (size_t)(end - first));
    }
    if (!is_plain) {
        out = stpcpy(out, exponent > -10 ? "e-0" : "e-");
        out += exponent > -10 ? 1 : 2;
        write_digits((uint64_t)-exponent, out);
    }
    *out = '\0';
}

static Wide power_of(Wide base, int exponent)
{
    Wide power = 1;
    for (; exponent > 0; exponent /= 2, base *= base) {
        power *= exponent % 2 != 0 ? base : 1;
    }
    return power;
}

/* False for the rare number that is left to the C library. */
static bool write_exactly(double size, char *out)
{
    int binary_exponent = 0;
    double fraction = frexp(size, &binary_exponent);
    /* A power of two is nearer to its lower neighbour than to its upper one. */
    if (!(size >= EXACT_MIN && size < EXACT_MAX) || fraction == 0.5) {
        return false;
    }
    uint64_t mantissa = (uint64_t)(fraction * (double)(UINT64_C(1) << MANTISSA_BITS));
    int exponent = (int)floor(log10(size));

    /* size * 10^places is mantissa * fives / 2^shift, and doubles lie fives / 2^shift apart. */
    int places = DIGITS_MIN - 1 - exponent;
    Wide fives = power_of(5, places);
    uint64_t least = UINT64_C(100000000000000);
    for (int count = DIGITS_MIN; count <= DIGITS_MAX; count++, places++, fives *= 5, least *= 10) {
        int shift = MANTISSA_BITS - binary_exponent - places;
        Wide scaled = mantissa * fives;
        Wide one = (Wide)1 << shift;
        uint64_t digits = (uint64_t)(scaled >> shift);
        Wide rest = scaled & (one - 1);
        bool rounds_up = 2 * rest > one || (2 * rest == one && digits % 2 != 0);
        if (digits < least || digits + rounds_up >= 10 * least) {
            return false;
        }
        if (2 * (rounds_up ? one - rest : rest) < fives) {
            write_decimal(digits + rounds_up, exponent, out);
            return true;
        }
    }
    return false;
}

static void write_by_trial(double number, char *out)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        strfromd(out, NUMBER_TEXT_BYTES, formats[i], number);
        if (g_ascii_strtod(out, NULL) == number) {
            return;
        }
    }
}

const char *text_from_number(double number, char buffer[NUMBER_TEXT_BYTES])
{
    buffer[0] = '-';
    if (fabs(number) <= EXACT_INTEGER_MAX && number == floor(number)) {
        write_integer(number, buffer);
    } else if (!write_exactly(fabs(number), buffer + (number < 0))) {
        write_by_trial(number, buffer);
    }
    return buffer;
}
