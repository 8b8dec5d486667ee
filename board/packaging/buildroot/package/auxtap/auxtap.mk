# SPDX-License-Identifier: MIT
# Builds the checkout that this file is in.

AUXTAP_SITE = $(BR2_EXTERNAL_AUXTAP_PATH)/../../..
AUXTAP_SITE_METHOD = local
AUXTAP_OVERRIDE_SRCDIR_RSYNC_EXCLUSIONS = --exclude /build
AUXTAP_LICENSE = MIT
AUXTAP_LICENSE_FILES = LICENSE
AUXTAP_DEPENDENCIES = lz4 mbedtls

# Buildroot strips the image itself.
AUXTAP_MAKE = $(TARGET_MAKE_ENV) $(MAKE) -C $(@D) $(TARGET_CONFIGURE_OPTS) \
	BOARD=$(call qstrip,$(BR2_PACKAGE_AUXTAP_BOARD)) SYSTEM_LIBS=1 WERROR=0 STRIP= \
	PREFIX=/usr DESTDIR=$(TARGET_DIR)

define AUXTAP_BUILD_CMDS
	$(AUXTAP_MAKE)
endef

define AUXTAP_INSTALL_TARGET_CMDS
	$(AUXTAP_MAKE) install-bin
endef

define AUXTAP_INSTALL_INIT_SYSTEMD
	$(AUXTAP_MAKE) install-service
endef

define AUXTAP_INSTALL_INIT_SYSV
	$(INSTALL) -D -m 755 $(@D)/board/packaging/service/auxtap.init $(TARGET_DIR)/etc/init.d/S60auxtap
endef

define AUXTAP_LINUX_CONFIG_FIXUPS
	$(foreach option,$(shell sed -n 's/=y$$//p' $(AUXTAP_SITE)/board/packaging/kernel.cfg),
		$(call KCONFIG_ENABLE_OPT,$(option)))
endef

$(eval $(generic-package))
