# Completion for gemmwatch. Commands and options come from the program's own --help.
_gemmwatch() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split
    _init_completion -s || return
    local commands command='' next=''
    commands=$("$1" --help | sed -n 's/^  \([a-z][a-z-]*\( [a-z-]\{1,\}\)\{0,1\}\)  .*/\1/p')
    if ((cword == 1)); then
        next=$(cut -d' ' -f1 <<<"$commands")
    elif ((cword > 2)) && grep -qxF -- "${words[1]} ${words[2]}" <<<"$commands"; then
        command="${words[1]} ${words[2]}"
    else
        ((cword > 2)) || next=$(awk -v first="${words[1]}" '$1 == first { print $2 }' <<<"$commands")
        command=$(grep -xF -- "${words[1]}" <<<"$commands")
    fi
    if [[ -n $command && $cur == -* ]]; then
        # shellcheck disable=SC2086 # one word or two
        next=$("$1" $command --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    fi
    if [[ -n $next ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$next" -- "$cur")
    else
        _filedir
    fi
}
complete -F _gemmwatch gemmwatch
