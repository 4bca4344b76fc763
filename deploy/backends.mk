# The backends, and what tests them. deploy/build.mk includes this.

BACKEND_FLAGS := -fPIC -fvisibility=hidden -ftree-vectorize -fopenmp $(call includes,openblas ompi-c)
BACKEND_COMMON := runner/backends/common.c runner/backends/host.c
BACKENDS := $(call sources,runner/backends)
TEST_BACKENDS := $(call sources,tests/backends)
ALL_SOURCES += $(BACKENDS) $(TEST_BACKENDS)
$(call compiled,$(BACKENDS) $(TEST_BACKENDS)): PART_FLAGS := $(BACKEND_FLAGS)

programs: $(BUILD)/backends/cpu.so $(BUILD)/backends/mpi.so
test-programs: $(BUILD)/test-backends/faulty.so

$(BUILD)/backends/cpu.so: $(call objects,$(call sources,runner/backends/cpu) $(BACKEND_COMMON))
	$(call link,-shared -fopenmp $(call libraries,openblas))

$(BUILD)/backends/mpi.so: $(call objects,$(call sources,runner/backends/mpi) $(BACKEND_COMMON))
	$(call link,-shared $(call libraries,ompi-c))

$(BUILD)/test-backends/%.so: $(BUILD)/obj/tests/backends/%.o
	$(call link,-shared)
