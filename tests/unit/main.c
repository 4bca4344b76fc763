#include "tests.h"

#include "gemmwatch/core.h"

Case test_case(const char *op, const char *params)
{
    g_autofree char *json = g_strdelimit(g_strdup(params), "'", '"');
    g_autoptr(GError) error = NULL;
    Case subject = case_new(op);
    fields_load(&subject.params, json);
    case_normalise(&subject, &error);
    g_assert_no_error(error);
    return subject;
}

int main(int argc, char **argv)
{
    core_init();
    g_test_init(&argc, &argv, NULL);
    add_case_tests();
    add_attention_tests();
    add_device_tests();
    add_fleet_tests();
    add_gate_tests();
    add_mask_tests();
    add_noise_tests();
    add_pair_tests();
    add_reference_tests();
    add_region_tests();
    add_rerun_tests();
    add_selector_tests();
    add_text_tests();
    return g_test_run();
}
