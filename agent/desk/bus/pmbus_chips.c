// SPDX-License-Identifier: MIT
/* The names are those of Linux's drivers/hwmon/pmbus. */
#include "agent/desk/bus/pmbus_chips.h"

#include "proto/base/text.h"

static const char *const linear[] = {
	"acbel-fsg032", "adm1266",	  "dps920ab",	 "ibm-cffps", "inspur-ipsps",
	"ir35221",	"ir36021",	  "ir3806[034]", "irps5401",  "ltc297[245789]",
	"ltc2980",	"ltc388[023467]", "max15301",	 "max16601",  "max20751",
	"pmbus",	"pxe1610",	  "tps40422",	 "tps53647",  "tps53667",
	"tps5367[69]",	"tps5368[18]",	  "tps546d24",	 "ucd9000",   "ucd901[26]0",
	"ucd90320",	"ucd9200",	  "xdpe12284",	 "xdpe152c4", "zl6100",
	NULL,
};

/* These use the direct format, or one of their own, for at least some quantities. */
static const char *const direct[] = {
	"adm1075",
	"adm127[23568]",
	"adm1281",
	"adm129[34]",
	"bpa-rs600",
	"fsp3y",
	"ina233",
	"isl68137",
	"isl68[12][0-9][0-9]",
	"isl69[12][0-9][0-9]",
	"lm25056",
	"lm25066",
	"lm506[46]",
	"lm5066i",
	"ltc3815",
	"ltc428[67]",
	"max16064",
	"max20730",
	"max31785",
	"max3444[016]",
	"max34451",
	"max3446[01]",
	"max8688",
	"mp2856",
	"mp2888",
	"mp2891",
	"mp297[135]",
	"mp2993",
	"mp5023",
	"mp5920",
	"mp5990",
	"mp9941",
	"mpq7932",
	"mpq8785",
	"pim4328",
	"pli1209bc",
	"raa228[0-9][0-9][0-9]",
	"raa229[0-9][0-9][0-9]",
	"tps25990",
	"xdp710",
	NULL,
};

static const char *const unknown_format[] = {
	"adp1050", "bel-pfe", "lt7182s", "pm6764tr", "q54sj108a2", "stpddc60", "tda38640", NULL,
};

bool pmbus_chip_format(const char *name, enum pmbus_format *format)
{
	if (any_glob_matches(linear, name))
		*format = PMBUS_FORMAT_LINEAR;
	else if (any_glob_matches(direct, name))
		*format = PMBUS_FORMAT_DIRECT;
	else if (any_glob_matches(unknown_format, name))
		*format = PMBUS_FORMAT_UNKNOWN;
	else
		return false;
	return true;
}
