# SPDX-License-Identifier: MIT
# What goes with the binary, its installation, and the packages. See docs/internals/building.md.

UNITDIR ?= $(PREFIX)/lib/systemd/system
MAINTAINER ?= The auxtap authors

# The man page and the completions come from --help. Where the binary may not run here, the board's
# sources are built for this machine too. Help reaches no library, so those stay unresolved.
ifeq ($(BOARD) $(CC) $(SYSTEM_LIBS),$(HOST_BOARD) gcc 0)
HELP_PROGRAM := $(BINARY)
else
HELP_PROGRAM := $(OUT)/help/auxtap
HELP_SOURCES := $(shell grep -LE 'include .(lz4|mbedtls|psa|platform/tls/tls_internal)' $(TARGET_SOURCES))
HELP_WITHOUT := %
HELP_CC := $(HOSTCC)
HELP_AR := ar
HELP_CFLAGS := -w -fno-pie
HELP_LDFLAGS := -pthread -no-pie -Wl,--unresolved-symbols=ignore-all
$(eval $(call variant,$(OUT)/help,HELP))

$(HELP_PROGRAM): $(OUT)/help/obj/$(MAIN:.c=.o) $(OUT)/help/libauxtap.a
	$(call say,LD) $(HOSTCC) $(HELP_LDFLAGS) $^ -o $@
endif

$(OUT)/help.txt: $(HELP_PROGRAM)
	$(call say,HELP) $< --help >$@ && \
	for command in $$(sed -n '/^Commands:/,/^$$/s/^  \([^ ]*\).*/\1/p' $@); do \
		$< $$command --help >>$@ || exit; \
	done

$(OUT)/auxtap.1 $(OUT)/auxtap.bash $(OUT)/auxtap.zsh: $(OUT)/auxtap.%: board/make/help/read.awk \
		board/make/help/to-%.awk $(OUT)/help.txt $(OUT)/date
	$(call say,GEN) awk -v version=$(VERSION) -v board=$(BOARD) \
		-v date=$$(date -u -d @$(strip $(BUILD_TIME)) +%F) \
		$(addprefix -f ,$(filter %.awk,$^)) $(OUT)/help.txt >$@

HAS_COLLECTOR := $(shell grep -F 'X(collect)' board/$(BOARD)/board.h)
SERVICE_DIR := board/packaging/service
COLLECTOR_FILES := $(wildcard $(SERVICE_DIR)/*collector*) $(SERVICE_DIR)/auxtap.sysusers
SERVICE_FILES := $(filter-out $(if $(HAS_COLLECTOR),,$(COLLECTOR_FILES)),$(wildcard $(SERVICE_DIR)/*))
FLEET_FILES := $(if $(HAS_COLLECTOR),$(wildcard board/packaging/fleet/*))
UNITS := $(filter %.service,$(SERVICE_FILES))
EXAMPLES := $(filter-out %.service %.sysusers,$(SERVICE_FILES))
DOCDIR := $(PREFIX)/share/doc/auxtap

# Each file is SOURCE:DESTINATION.
FILES_bin := $(BINARY):$(PREFIX)/bin/auxtap
FILES_service := $(foreach file,$(UNITS),$(file):$(UNITDIR)/$(notdir $(file))) \
	$(addsuffix :$(PREFIX)/lib/sysusers.d/auxtap.conf,$(filter %.sysusers,$(SERVICE_FILES))) \
	$(foreach file,$(EXAMPLES),$(file):$(DOCDIR)/examples/$(notdir $(file))) \
	$(foreach file,$(FLEET_FILES),$(file):$(DOCDIR)/examples/fleet/$(notdir $(file)))
FILES_doc := $(OUT)/auxtap.1:$(PREFIX)/share/man/man1/auxtap.1 \
	$(OUT)/auxtap.bash:$(PREFIX)/share/bash-completion/completions/auxtap \
	$(OUT)/auxtap.zsh:$(PREFIX)/share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_auxtap \
	LICENSE:$(DOCDIR)/copyright board/packaging/kernel.cfg:$(DOCDIR)/kernel.cfg
PAGES := README.md $(wildcard docs/*.* docs/*/*.*)
FILES_doc += $(foreach file,$(PAGES),$(file):$(DOCDIR)/$(file))
ifneq ($(SYSTEM_LIBS),1)
FILES_doc += $(MUSL)/COPYRIGHT:$(DOCDIR)/licenses/musl $(LZ4)/lib/LICENSE:$(DOCDIR)/licenses/lz4 \
	$(MBEDTLS)/LICENSE:$(DOCDIR)/licenses/mbedtls
endif
MANUALS := $(OUT)/auxtap.1 $(OUT)/auxtap.bash $(OUT)/auxtap.zsh

.PHONY: install install-bin install-service install-doc uninstall dist

install: install-bin install-service install-doc ## copy everything to DESTDIR/PREFIX

install-bin: $(BINARY) ## the binary alone
install-doc: $(BINARY) $(MANUALS)
install-bin install-service install-doc: install-%:
	@board/make/install-files "$(DESTDIR)" "$(PREFIX)" $(FILES_$*)

uninstall: ## remove what install copied
	@for file in $(FILES_bin) $(FILES_service) $(FILES_doc); do rm -f "$(DESTDIR)$${file#*:}"; done
	@[ ! -d "$(DESTDIR)$(DOCDIR)" ] || find "$(DESTDIR)$(DOCDIR)" -type d -empty -delete

PACKAGE := $(BUILD)/dist/auxtap-$(VERSION)-$(BOARD)

dist: ## a tarball and a .deb in build/dist, for every board or for BOARD
ifeq ($(origin BOARD),file)
dist: $(BOARDS:%=dist-%)
else
dist: $(PACKAGE).tar.gz $(PACKAGE).deb
endif

dist-%: FORCE
	@$(MAKE) BOARD=$* dist

# $(call stage,FOLDER,PREFIX) installs into an empty folder, whatever places were asked for.
stage = rm -rf $(1) && $(MAKE) -s install DESTDIR=$(1) PREFIX=$(2) UNITDIR=$(2)/lib/systemd/system

$(PACKAGE).tar.gz: $(BINARY) $(MANUALS) FORCE
	+@$(call stage,$(OUT)/tar,/usr/local)
	$(call say,TAR) board/make/pack-tar $(OUT)/tar/usr/local $@ $(BUILD_TIME)

$(PACKAGE).deb: $(BINARY) $(MANUALS) FORCE
	@board/make/need dpkg-deb:dpkg
	+@$(call stage,$(OUT)/deb,/usr)
	$(call say,DEB) board/make/pack-deb $(OUT)/deb $@ $(BUILD_TIME) $(VERSION) \
		$(BOARD_DEBIAN_ARCH) $(BOARD) "$(MAINTAINER)"
