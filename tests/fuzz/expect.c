/* What must hold of every parser. */
#include "fuzz.h"

#include <math.h>

cJSON *input_json(const Input *input)
{
    GError *error = NULL;
    cJSON *json = json_parse(input->bytes, input->size_bytes, &error);
    expect_outcome(json != NULL, &error);
    return json;
}

cJSON *json_printed_and_read(const cJSON *json)
{
    g_autofree char *text = json_print(json);
    GError *error = NULL;
    cJSON *read = json_parse(text, strlen(text), &error);
    g_assert_no_error(error);
    return read;
}

void expect_same_json(const cJSON *left, const cJSON *right)
{
    g_autofree char *left_text = json_print(left);
    g_autofree char *right_text = json_print(right);
    g_assert_cmpstr(left_text, ==, right_text);
}

static void expect_sound_samples(const Result *result)
{
    for (guint i = 0; i < result->sample_count; i++) {
        double sample = result_samples(result)[i];
        g_assert_true(isfinite(sample) && (sample > 0 || !result_is_time(result)));
    }
    g_assert_true(result->sample_count == 0 || isfinite(result_value(result)));
}

void expect_run_reads_back(const Run *run)
{
    for (guint i = 0; i < run->results->len; i++) {
        expect_sound_samples(run->results->pdata[i]);
    }
    g_autofree char *text = run_print(run);
    GError *error = NULL;
    g_autoptr(cJSON) json = json_parse(text, strlen(text), &error);
    g_assert_no_error(error);
    g_autoptr(Run) again = run_from_json(json, NULL, &error);
    g_assert_no_error(error);
    g_autofree char *text_again = run_print(again);
    g_assert_cmpstr(text, ==, text_again);
}

void expect_device_reads_back(const Device *device)
{
    GError *error = NULL;
    g_autoptr(cJSON) written = device_to_json(device);
    g_autoptr(cJSON) read = json_printed_and_read(written);
    g_autoptr(Device) again = device_from_json(read, &error);
    g_assert_no_error(error);
    g_autoptr(cJSON) written_again = device_to_json(again);
    expect_same_json(written, written_again);

    g_autoptr(GString) out = g_string_new(NULL);
    device_write_text(device, out);
    expect_outcome(device_write_msmodeling(device, out, &error), &error);
    g_assert_true(g_utf8_validate_len(out->str, out->len, NULL));
}
