function __attest_complete
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    $words[1] --complete $words[2..] "$last" 2>/dev/null
end
complete -c attest -a '(__attest_complete)'
complete -c attest -f -n 'count (__attest_complete) >/dev/null'
