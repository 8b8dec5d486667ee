# SPDX-License-Identifier: MIT
# The models stay out of the unit library, since they take the place of the platform's functions.

SIMULATION_SOURCES := $(wildcard tests/helpers/simulation/*.c)

$(UNIT)/test_simulation: $(SIMULATION_SOURCES:%.c=$(UNIT)/obj/%.o)
$(UNIT)/test_simulation: private WRAPPED := \
	$(shell sed -n 's/^FAKE.[^,]*, \([a-z_]*\).*/\1/p' $(SIMULATION_SOURCES))
