# SPDX-License-Identifier: MIT
# usage: awk -f embed.awk shell_loop.sh
# Prints the script as a C string, without its comment lines, and without the white space that the
# shell does not need. It does not parse quotes, so no quoted text may hold "; ", ") " or " || ".

BEGIN { print "static const char shell_loop_script[] =" }

{ sub(/^\t+/, "") }
/^(#|$)/ { next }

{
	gsub(/; /, ";")
	gsub(/\) /, ")")
	gsub(/ \|\| /, "||")
	sub(/^if \(/, "if(")
	gsub(/[\\"]/, "\\\\&")
	print "\t\"" separator $0 "\""
	separator = /(;;|^[^(]*\))$/ ? "" : "\\n"
}

END { print ";" }
