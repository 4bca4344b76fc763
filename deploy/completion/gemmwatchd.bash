# Completion for gemmwatchd. Commands and options come from the program's own --help.
_gemmwatchd() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split
    _init_completion -s || return
    local commands command next=''
    commands=$("$1" --help | sed -n 's/^  \([a-z][a-z-]*\)  .*/\1/p')
    command=$(grep -xF -- "${words[1]}" <<<"$commands")
    if [[ $cur == -* ]]; then
        next=$("$1" ${command:+"$command"} --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    elif ((cword == 1)) && [[ $prev != -* ]]; then
        next=$commands
    fi
    if [[ -n $next ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$next" -- "$cur")
    else
        _filedir
    fi
}
complete -F _gemmwatchd gemmwatchd
