# SPDX-License-Identifier: MIT
# How sources become archives, for the binary and for the tests' builds alike.

MAIN := agent/cli/main.c
SOURCES := $(sort $(shell find $(wildcard proto platform agent) -name '*.c'))

BUILD_TIME := $(or $(SOURCE_DATE_EPOCH),$(shell git log -1 --format=%ct 2>/dev/null), \
	$(shell stat -c %Y Makefile))
# Only the files that name the build time get it, so that a commit rebuilds no others.
DATED_SOURCES := $(shell grep -l AUXTAP_BUILD_TIME $(SOURCES) $(wildcard tests/unit/*.c))
DATE_CPPFLAGS := -DAUXTAP_BUILD_TIME=$(strip $(BUILD_TIME))

COMMON_CPPFLAGS := -I. -Iboard/$(BOARD) -D_GNU_SOURCE $(BOARD_CPPFLAGS) $(LIBRARY_CPPFLAGS)
PRODUCT_CFLAGS := -std=c11 -DAUXTAP_VERSION=\"$(VERSION)\" \
	$(if $(filter 1,$(SYSTEM_LIBS)),,-DAUXTAP_MUSL_VERSION=\"$(musl_VERSION)\")
# gcc 12 may base a loop's addresses on 0, and then drop its stores as writes through a null pointer.
# On arm64 that spoilt the codes in huffman.c.
PRODUCT_CFLAGS += -fno-delete-null-pointer-checks
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wvla -Wformat-security -Wstrict-prototypes \
	$(if $(filter 1,$(WERROR)),-Werror)

# $(call say,VERB) starts a recipe line: it prints one short line, or with V=1 the command.
say = $(if $(filter 1,$(V)),,@printf '  %-7s %s\n' $(1) $(or $(2),$@);) mkdir -p $(@D);

# $(call remember,TEXT) is the recipe of a file that changes only when TEXT does.
remember = @mkdir -p $(@D); text='$(subst ','\'',$(1))'; \
	[ "$$text" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$text" >$@

.PHONY: FORCE
FORCE:

# Files that the binary holds as C strings: the page of `report --html`, and the loop that pull types.
EMBEDDED := $(BUILD)/embedded
EMBEDDED_CPPFLAGS := -I$(EMBEDDED)
PAGE := agent/desk/report/page
PULL := agent/desk/pull

$(EMBEDDED)/page_text.h: $(wildcard $(addprefix $(PAGE)/*.,awk html css js))
	$(call say,EMBED) awk -f $(PAGE)/embed.awk $(PAGE)/report.html >$@

$(EMBEDDED)/shell_loop_text.h: $(PULL)/embed.awk $(PULL)/shell_loop.sh
	$(call say,EMBED) awk -f $^ >$@

# $(call variant,DIR,PREFIX) gives the rules for DIR/libauxtap.a: the sources in PREFIX_SOURCES
# and the libraries, compiled by PREFIX_CC with PREFIX_CFLAGS once PREFIX_NEEDS are made.
# PREFIX_WITHOUT names library objects to leave out. A change of PREFIX_NOTE rebuilds all.
# A .d file is renamed into place, because another make may be reading it.
define variant
$(2)_OBJECTS := $$($(2)_SOURCES:%.c=$(1)/obj/%.o) \
	$$(addprefix $(1)/lib/,$$(filter-out $$($(2)_WITHOUT),$$(LIBRARY_OBJECTS)))
$(2)_COMPILE = $$($(2)_CC) $$(COMMON_CPPFLAGS) $$($(2)_CFLAGS)

$(1)/flags: FORCE | $$($(2)_NEEDS) $$(LIBRARY_SOURCES)
	$$(call remember,$$($(2)_COMPILE) $$(PRODUCT_CFLAGS) $$(WARNINGS) $$($(2)_LDFLAGS) $$($(2)_NOTE))
$(1)/members: FORCE
	$$(call remember,$$($(2)_OBJECTS))
$(1)/date: FORCE
	$$(call remember,$$(BUILD_TIME))

$$(DATED_SOURCES:%.c=$(1)/obj/%.o): $(1)/date
$(1)/obj/$(PAGE)/page.o: $(EMBEDDED)/page_text.h
$(1)/obj/$(PULL)/shell_loop.o: $(EMBEDDED)/shell_loop_text.h
$(1)/obj/$(PAGE)/page.o $(1)/obj/$(PULL)/shell_loop.o: private COMMON_CPPFLAGS += $(EMBEDDED_CPPFLAGS)
$(1)/obj/%.o: %.c $(1)/flags
	$$(call say,CC) $$($(2)_COMPILE) $$(PRODUCT_CFLAGS) $$(WARNINGS) \
		$$(if $$(filter $$<,$$(DATED_SOURCES)),$$(DATE_CPPFLAGS)) -c $$< -o $$@ \
		-MD -MP -MF $$@.new && mv $$@.new $$(@:.o=.d)

$(1)/lib/lz4/%.o: $(1)/flags
	$$(call say,CC) $$($(2)_COMPILE) -c $$(LZ4)/lib/$$*.c -o $$@
# pull checks uploads with MD5. Only this one file is told, so that no certificate can use it.
$(1)/lib/mbedtls/md5.o: private COMMON_CPPFLAGS += -DMBEDTLS_MD5_C
$(1)/lib/mbedtls/%.o: $(1)/flags board/make/mbedtls_config.h $(addprefix board/$(BOARD)/board.,h mk)
	$$(call say,CC) $$($(2)_COMPILE) $$($(2)_MBEDTLS_CFLAGS) -c $$(MBEDTLS)/library/$$*.c -o $$@

# A thin archive keeps paths, so that two folders may hold files of one name.
$(1)/libauxtap.a: $$($(2)_OBJECTS) $(1)/members
	$$(call say,AR) rm -f $$@; $$($(2)_AR) rcsDT $$@ $$($(2)_OBJECTS)

-include $$(shell find $(1)/obj -name '*.d' 2>/dev/null)
endef
