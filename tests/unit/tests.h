/* Each file registers its own tests. */
#ifndef TESTS_UNIT_TESTS_H
#define TESTS_UNIT_TESTS_H

#include "gemmwatch/case.h"

#define ADD_TEST(group, function) g_test_add_func("/" group "/" #function, function)

/* A normalised case. Single quotes in `params` stand for double ones. */
Case test_case(const char *op, const char *params);

void add_case_tests(void);
void add_attention_tests(void);
void add_device_tests(void);
void add_fleet_tests(void);
void add_gate_tests(void);
void add_mask_tests(void);
void add_noise_tests(void);
void add_pair_tests(void);
void add_reference_tests(void);
void add_region_tests(void);
void add_rerun_tests(void);
void add_selector_tests(void);
void add_text_tests(void);

#endif
