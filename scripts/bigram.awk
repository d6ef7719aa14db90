# A small Witten-Bell bigram in ARPA form, for scripts/demo. The first file is a lexicon, and each
# line of the others an English sentence. Files after the argument vocabulary_only=1 add words but no counts.
function log10(value) { return log(value) / log(10) }

BEGIN { split("zero one two three four five six seven eight nine", digits); known["</s>"] }

NR == FNR { known[$1]; next }

{
  $0 = tolower($0)
  gsub(/[^a-z0-9']+/, " ")
  $0 = $0 " </s>"
  previous = "<s>"
  for (at = 1; at <= NF; at++) {
    word = $at ~ /^[0-9]$/ ? digits[$at + 1] : $at
    if (!(word in known)) continue
    if (!(word in count)) { count[word] = 1; words++; total++ }
    if (vocabulary_only) continue
    count[word]++; total++; followed[previous]++
    if (pair[previous, word]++ == 0) { followers[previous]++; pairs++ }
    previous = word
  }
}

function backoff(word) { return followers[word] ? followers[word] / (followers[word] + followed[word]) : 1 }

END {
  printf "\\data\\\nngram 1=%d\nngram 2=%d\n\n\\1-grams:\n", words + 1, pairs
  print -99, "<s>", log10(backoff("<s>"))
  for (word in count) print log10(count[word] / total), word, log10(backoff(word))
  print "\n\\2-grams:"
  for (key in pair) {
    split(key, both, SUBSEP)
    seen = pair[key] / (followers[both[1]] + followed[both[1]])
    print log10(seen + backoff(both[1]) * count[both[2]] / total), both[1], both[2]
  }
  print "\n\\end\\"
}
