# shellcheck shell=bash
_attest() {
  mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  # The file of python:FILE:FUNCTION is not the end of its word.
  [[ ${COMP_WORDS[COMP_CWORD - 1]} != : ]] || compopt -o nospace
}
complete -o default -F _attest attest
