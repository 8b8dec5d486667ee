# SPDX-License-Identifier: MIT
SUMMARY = "Records hardware traces where perf does not fit"
LICENSE = "MIT"
LIC_FILES_CHKSUM = "file://LICENSE;md5=0852f3f9ec5111349b83e842bd2af3b2"

# A product pins both in a .bbappend. With destsuffix the source lands where every release's
# default S points; from whinlatter on, an S below WORKDIR is a fatal error.
SRC_URI = "git://${AUXTAP_CHECKOUT};protocol=file;branch=main;destsuffix=${BP}"
SRCREV = "${AUTOREV}"
PV = "0.2.0+git"
B = "${WORKDIR}/build"

DEPENDS = "lz4 mbedtls"
COMPATIBLE_HOST = "(x86_64|aarch64|arm).*-linux.*"

inherit bash-completion systemd

AUXTAP_BOARD:x86-64 = "x86_64"
AUXTAP_BOARD:aarch64 = "arm64"
AUXTAP_BOARD:arm = "${@bb.utils.contains('TUNE_FEATURES', 'armv6', 'ast2500', 'ast2600', d)}"
# The Thumb of ARMv6 has no 64-bit atomics.
ARM_INSTRUCTION_SET:armv6 = "arm"

# CC with its sysroot, CFLAGS and LDFLAGS come in the environment. BitBake does the stripping.
EXTRA_OEMAKE = "-C ${S} BUILD=${B} BOARD=${AUXTAP_BOARD} SYSTEM_LIBS=1 WERROR=0 STRIP= \
    HOSTCC='${BUILD_CC}' PREFIX=${prefix} UNITDIR=${systemd_system_unitdir}"

do_configure[noexec] = "1"

do_compile() {
    oe_runmake
}

do_install() {
    oe_runmake install DESTDIR=${D}

    # OpenBMC's dreport runs the plugins that are linked from the folder of each type of dump.
    install -D -m 755 ${S}/board/packaging/dreport/auxtap ${D}${datadir}/dreport.d/plugins.d/auxtap
    for type in core user elog checkstop; do
        install -d ${D}${datadir}/dreport.d/pl_$type.d
        ln -s ../plugins.d/auxtap ${D}${datadir}/dreport.d/pl_$type.d/E30auxtap
    done
}

# The plugin needs bash, so it is a package of its own.
PACKAGES =+ "${PN}-dreport"
FILES:${PN}-dreport = "${datadir}/dreport.d"
RDEPENDS:${PN}-dreport = "${PN} bash"

SYSTEMD_SERVICE:${PN} = "auxtap@.service"
SYSTEMD_AUTO_ENABLE = "disable"

PACKAGES =+ "${PN}-zsh-completion"
FILES:${PN}-zsh-completion = "${datadir}/zsh"
FILES:${PN} += "${systemd_system_unitdir} ${nonarch_libdir}/sysusers.d"
