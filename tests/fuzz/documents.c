/* JSON, and the documents that are written in it. What is stored must open again, the same. */
#include "fuzz.h"

#include "agent/config.h"
#include "gemmwatch/device.h"
#include "store/schedules.h"

void fuzz_json(const Input *input)
{
    GError *error = NULL;
    JsonText source = {input->bytes, input->size_bytes, 0};
    while (source.offset < source.size_bytes) {
        size_t last = source.offset;
        g_autoptr(cJSON) next = json_parse_apart(&source, "results", &(JsonList){0}, &error);
        if (!expect_outcome(next != NULL, &error)) {
            break;
        }
        g_assert_true(source.offset > last && source.offset <= source.size_bytes);
    }

    /* Fields are how arbitrary values are kept. */
    g_autoptr(cJSON) json = input_json(input);
    if (json == NULL) {
        return;
    }
    g_auto(Fields) fields = {0};
    fields_set_json(&fields, "value", json);
    const char *text = fields_json(&fields);
    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_auto(Fields) again = {0};
    fields_load(&again, text);
    g_assert_true(cJSON_IsNull(json) || fields_equal(&fields, &again));
}

void fuzz_run(const Input *input)
{
    GError *error = NULL;
    g_autoptr(cJSON) json = input_json(input);
    g_autoptr(Run) of_tree = json != NULL ? run_from_json(json, NULL, NULL) : NULL;
    JsonText source = {input->bytes, input->size_bytes, 0};
    g_autoptr(Run) run = run_parse(&source, NULL, NULL, &error);
    if (!expect_outcome(run != NULL, &error)) {
        return;
    }
    g_assert_true(of_tree != NULL || source.offset < source.size_bytes);
    expect_run_reads_back(run);
    g_autoptr(GPtrArray) merged = run_list_new();
    expect_outcome(run_merge_repeats(run, merged, NULL, &error), &error);
    for (guint i = 0; i < merged->len; i++) {
        expect_run_reads_back(merged->pdata[i]);
    }
}

static void expect_suite_reads_back(const Suite *suite)
{
    GError *error = NULL;
    g_autoptr(cJSON) written = suite_to_json(suite);
    g_autoptr(cJSON) read = json_printed_and_read(written);
    g_autoptr(Suite) again = suite_from_json(read, &error);
    g_assert_no_error(error);
    g_autoptr(cJSON) written_again = suite_to_json(again);
    expect_same_json(written, written_again);
}

void fuzz_suite(const Input *input)
{
    GError *error = NULL;
    g_autoptr(cJSON) json = input_json(input);
    g_autoptr(Suite) suite = json != NULL ? suite_from_json(json, &error) : NULL;
    if (json != NULL && expect_outcome(suite != NULL, &error)) {
        expect_suite_reads_back(suite);
    }
}

/* A Hugging Face config.json, in a prefill, a decode and a training step. */
void fuzz_model(const Input *input)
{
    static const ModelStep steps[] = {{4096, 2, 0, 1, 1, NULL, false, true},
                                      {8, 8, 9000, 2, 4, "fp8", false, false},
                                      {1 << 26, 1, 0, 2, 1, "fp32", true, false}};
    g_autoptr(cJSON) json = input_json(input);
    for (size_t i = 0; json != NULL && i < G_N_ELEMENTS(steps); i++) {
        GError *error = NULL;
        g_autoptr(Suite) suite = suite_of_model("model", json, &steps[i], NULL, &error);
        if (expect_outcome(suite != NULL, &error)) {
            expect_suite_reads_back(suite);
        }
    }
}

static void expect_job_reads_back(const Job *job)
{
    GError *error = NULL;
    g_autoptr(cJSON) written = job_to_json(job);
    g_autoptr(cJSON) read = json_printed_and_read(written);
    g_autoptr(Job) again = job_from_json(read, &error);
    g_assert_no_error(error);
    g_autoptr(cJSON) written_again = job_to_json(again);
    expect_same_json(written, written_again);
}

void fuzz_job(const Input *input)
{
    GError *error = NULL;
    g_autoptr(cJSON) json = input_json(input);
    g_autoptr(Job) job = json != NULL ? job_from_json(json, &error) : NULL;
    if (json != NULL && expect_outcome(job != NULL, &error)) {
        expect_job_reads_back(job);
    }
}

void fuzz_schedule(const Input *input)
{
    GError *error = NULL;
    g_autoptr(cJSON) json = input_json(input);
    g_autoptr(Schedule) schedule = json != NULL ? schedule_from_json("name", json, &error) : NULL;
    if (json != NULL && expect_outcome(schedule != NULL, &error)) {
        g_assert_true((schedule->interval_s > 0) == (schedule->time_of_day == NULL));
        expect_job_reads_back(schedule->job);
    }
}

void fuzz_device(const Input *input)
{
    GError *error = NULL;
    g_autoptr(cJSON) json = input_json(input);
    g_autoptr(Device) device = json != NULL ? device_from_json(json, &error) : NULL;
    if (json != NULL && expect_outcome(device != NULL, &error)) {
        expect_device_reads_back(device);
    }
}

/* A recipe that was accepted must not fail later for a job that gives every value. */
void fuzz_agent_config(const Input *input)
{
    GError *error = NULL;
    g_autoptr(cJSON) json = input_json(input);
    g_autoptr(AgentConfig) config = agent_config_new();
    if (json == NULL || !expect_outcome(agent_config_read(config, json, &error), &error)) {
        return;
    }
    g_auto(Fields) values = {0};
    for (const char *const *name = placeholder_names; *name != NULL; name++) {
        fields_set_text(&values, *name, "word");
    }
    const Project *project = config->projects->pdata[0];
    for (guint i = 0; i < project->recipes->len; i++) {
        const Recipe *recipe = project->recipes->pdata[i];
        g_assert_true(project_recipe(project, recipe->name) == recipe);
        for (GStrv word = recipe->command; *word != NULL; word++) {
            g_free(placeholders_fill(*word, &values, &error));
            g_assert_no_error(error);
        }
    }
}
