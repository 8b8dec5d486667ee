# SPDX-License-Identifier: MIT
# Reads `auxtap --help`, then each command's, into tables for a to-*.awk to print.
# Command 0 is auxtap itself. An option with no value has "", and an optional one "[=NAME]".

function read_option(line,    n) {
	n = ++options[commands]
	heading[commands, n] = substr(section, 1, length(section) - 1)
	if (line ~ /^-[^-], /) {
		letter[commands, n] = substr(line, 1, 2)
		line = substr(line, 5)
	}
	match(line, /^--[a-z0-9-]+/)
	long[commands, n] = substr(line, 1, RLENGTH)
	line = substr(line, RLENGTH + 1)
	# One space comes before a value; a flag is padded with more.
	if (match(line, /^ ?[^ ]+/)) {
		value[commands, n] = substr(line, 1, RLENGTH)
		line = substr(line, RLENGTH + 1)
		sub(/^ /, "", value[commands, n])
	}
	sub(/^ +/, "", line)
	help[commands, n] = line
}

function takes_word(c, n) {
	return value[c, n] != "" && value[c, n] !~ /^\[/
}

# The words of a value such as "fp|dwarf[,SIZE]", or "" if it is no choice of words.
function choices(c, n,    words) {
	words = value[c, n]
	sub(/\[.*/, "", words)
	return words ~ /^[a-z0-9-]+(\|[a-z0-9-]+)+$/ && gsub(/\|/, " ", words) ? words : ""
}

function takes_path(c, n) {
	return value[c, n] ~ /FILE|PATH|DIR|STORE|DEST|DATA|DEV|TTY/
}

BEGIN { commands = 0 }
NR == 1 { summary[0] = $0; next }
/^auxtap [a-z-]+: / {
	name[++commands] = substr($2, 1, length($2) - 1)
	summary[commands] = substr($0, index($0, ": ") + 2)
	next
}
sub(/^Exit status: /, "") { exit_status = $0; next }
/^[A-Z][A-Za-z ]+:$/ { section = $0; next }
/^$/ { next }
{ indented = sub(/^ +/, "") }
indented && section == "Commands:" { next }
indented && section == "Usage:" { usage[commands] = usage[commands] $0 "\n"; next }
indented && section == "Examples:" { examples[commands] = examples[commands] $0 "\n"; next }
indented && /^-/ { read_option($0); next }
{
	print FILENAME ":" FNR ": board/make/help/read.awk does not know this form: " $0 >"/dev/stderr"
	exit 1
}
