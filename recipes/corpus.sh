#!/bin/sh
# Print the corpus of the stand-ins: the public-domain prose in NLTK's Gutenberg selection.
# Usage: recipes/corpus.sh NLTK_DATA_FOLDER > corpus.txt
set -eu
books="${1:?Give the nltk_data folder.}/corpora/gutenberg"
for book in austen-emma austen-persuasion austen-sense bryant-stories burgess-busterbrown \
  carroll-alice chesterton-ball chesterton-brown chesterton-thursday edgeworth-parents \
  melville-moby_dick; do
  # The files mark italics with underscores, and one has stray bytes that are not ASCII.
  LC_ALL=C tr -d '_\r\032\200-\377' <"$books/$book.txt"
  printf '\n\n'
done
