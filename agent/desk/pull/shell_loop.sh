#!/bin/sh
# SPDX-License-Identifier: MIT
# The loop that pull starts in the node's shell. shell_loop.h describes the lines that it reads.
#
# It is typed over a slow console, so its names are single letters, and embed.awk takes out the
# comments and the layout. It needs nothing but sh and printf.
#
#   k c n p   the fields of the current line: its kind, checksum, number and data
#   N r       the number of the last line that was used, and its answer, which a script sets
#   t         the parts of a script that have come so far, as octal numbers
#   u         the data of the "#+" lines that belong to the next "#p"
#   m         the mark around each answer: SHELL_LOOP_MARK in shell_loop.h
#   v x       the functions that check and that use the current line
#
# Quotes are left out wherever a value is a single word, or is meant to be split. "r=" is shorter
# than "r=''".
# shellcheck disable=SC1007,SC2086

# The data is split into words, which must not be taken for patterns of file names.
set -f
N=1 r= t= u= m=%axt

# Reply: prints the words twice between marks, so that pull can tell damage on the way back.
R() {
	printf '\n%s %.480s%s %.480s%s\n' $m "$*" $m "$*" $m
}

# Sum: checks a line of numbers, as sum_of_numbers() in shell_loop.c computes it. Only digits pass,
# because in arithmetic a letter would count as a variable, and so as 0.
S() {
	case $n$p in
	*[!0-9\ ]*) exit 1
	esac
	s=1
	for b in $n $p; do
		s=$(((s*127+b)%16777213))
	done
	[ $s = $c ]
}

# Execute: adds a part to the script. Once a 0 ends it, decodes the script and runs it.
X() {
	t="$t $p"
	case $t in
	*\ 0)
		p=$t t=
		# The inner printf makes the octal escapes that the outer one decodes.
		# shellcheck disable=SC2059
		eval "$(printf "$(printf '\\%s' ${p% 0})")"
	esac
}

# The last answer is repeated before each read, so pull gets a lost one again by pressing Enter.
while R $N "$r"; read -r k c n p; do
	v=false
	# The functions V and W come later, in a script from push.c.
	case $k in
	'') continue;;
	\#0) exit;;
	\#c) v=S x=X;;
	\#+) u="$u $p"; continue;;
	\#p) v=V x=W p=$p$u u=
	esac
	# The check runs in a subshell, because arithmetic on a damaged number ends the shell.
	if ($v) 2>/dev/null; then
		# A line that was sent again is only answered.
		[ $n = $N ] || { N=$n r=; $x; }
	else
		# The number 0 tells pull of a damaged line. The words are for a person who types here.
		R '0 to leave auxtap, type #0'
	fi
done
